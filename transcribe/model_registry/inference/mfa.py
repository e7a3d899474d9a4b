"""Word and phone times from MFA, for collections with an active MFA model."""

import logging
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from threading import Lock

from aligner.mfa.client import get_shared_client
from aligner.mfa.engine import MfaEngine
from aligner.mfa.environment import MfaEnvironment
from aligner.mfa.model import MfaModel
from aligner.mfa.retiming import retime_passage
from aligner.types import Passage, VerificationResult
from transcribe.core.storage import file_storage
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.storage import open_recording_audio
from transcribe.model_registry.models import MfaVersion
from transcribe.model_registry.selectors import get_active_mfa_version

logger = logging.getLogger(__name__)

# The maximum time for which an edit waits for MFA.
MFA_TIMEOUT_SECONDS = 0.5

_executor = ThreadPoolExecutor(max_workers=1)
# Held until MFA replies, even after a timeout, so that requests do not pile up behind a slow one.
_request_lock = Lock()
_load_cached_model = lru_cache(maxsize=4)(MfaModel.load)


def load_mfa_engine(version: MfaVersion) -> MfaEngine:
    model = _load_cached_model(file_storage.get_local_path(version.folder))
    return MfaEngine(model, get_shared_client(MfaEnvironment.from_environ()))


def apply_mfa_times(
    recording: Recording, passage: Passage, result: VerificationResult
) -> VerificationResult:
    """Return `result` with MFA's times, or unchanged if MFA is inactive, busy, failing or slow."""
    version = get_active_mfa_version(recording.collection_id)
    if version is None or not _request_lock.acquire(blocking=False):
        return result

    def request_times() -> VerificationResult:
        try:
            engine = load_mfa_engine(version)
            return retime_passage(engine, open_recording_audio(recording), passage, result)
        except Exception as error:
            logger.warning("MFA retiming failed, so the edit keeps the aligner's times: %s", error)
            return result
        finally:
            _request_lock.release()

    try:
        return _executor.submit(request_times).result(MFA_TIMEOUT_SECONDS)
    except TimeoutError:
        return result
