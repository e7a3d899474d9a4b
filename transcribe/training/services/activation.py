"""Manual selection of a collection's active models."""

from aligner.mfa.model import MfaModel
from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import file_storage
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.model_registry.models import MfaVersion
from transcribe.model_registry.selectors import build_pretrained_recognizer
from transcribe.model_registry.services.scheduling import enqueue_retiming
from transcribe.model_registry.services.versions import activate_version
from transcribe.training.selectors.versions import VersionRelation, get_version_or_404


def activate_version_number(collection: Collection, relation: VersionRelation, number: int) -> None:
    """Activate the version with this number. Recognizer 0 is the pretrained model."""
    if (relation, number) == ("recognizers", 0):
        activate_version(build_pretrained_recognizer(collection))
    else:
        activate_version(get_version_or_404(collection, relation, number))


def select_timing_engine(collection: Collection, use_mfa: bool, retime: bool) -> bool:
    """Select MFA or the aligner as the source of word times. Return whether MFA is now active.

    With `retime`, existing transcripts get MFA's times too.
    """
    if use_mfa and collection.letters:
        _require_mfa_phones(collection)
    updated_count = MfaVersion.objects.filter(collection=collection).update(active=use_mfa)
    is_mfa_active = use_mfa and updated_count > 0
    if is_mfa_active and retime:
        enqueue_retiming(collection)
    return is_mfa_active


def _require_mfa_phones(collection: Collection) -> None:
    """Raise `ServiceError` if the MFA model predates a phone of the letter table."""
    if version := MfaVersion.objects.filter(collection=collection).first():
        model = MfaModel.load(file_storage.get_local_path(version.folder))
        if not model.to_mfa_phone.keys() >= set(load_collection_language(collection).inventory):
            raise ServiceError(
                "This MFA model lacks phones of the letter table. Train or import it again."
            )
