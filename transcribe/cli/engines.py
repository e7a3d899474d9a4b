"""The engines of `check` and `align`: Doslova's aligner, or a collection's MFA model."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from aligner.fillers import build_fillers
from aligner.mfa.engine import MfaEngine
from aligner.mfa.environment import MfaEnvironment
from aligner.types import Passage, Verdict, VerificationResult
from aligner.verification.verifier import verify_passage
from audio.source import AudioSource, open_audio
from lexicon.dictionary import Lexicon, Pronunciation
from transcribe.cli.options import LanguageOptions
from transcribe.cli.progress import ProgressBar
from transcribe.cli.startup import require_collection
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.selectors.collections import get_guide_fillers
from transcribe.corrections.problems import build_verification_problem, explain_problem
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.model_registry.inference.emissions import build_emissions, load_aligner_checkpoint
from transcribe.model_registry.inference.mfa import load_mfa_engine
from transcribe.model_registry.models import MfaVersion
from transcribe.model_registry.services.bootstrap import (
    ensure_bootstrap_model,
    load_current_aligner,
)


class AudioVerifier(NamedTuple):
    """Verifies passages of one open audio file."""

    duration_seconds: float
    verify_passage: Callable[[Passage], VerificationResult]


@dataclass(frozen=True)
class DoslovaEngine:
    model: AlignerModel
    lexicon: Lexicon
    fillers: Sequence[Pronunciation] = ()

    def build_emissions(self, path: Path, audio: AudioSource) -> CachedEmissions:
        return build_emissions(self.model, audio, compute_cache_key(path))

    @contextmanager
    def open_emissions(self, path: Path) -> Iterator[CachedEmissions]:
        with open_audio(path) as audio:
            yield self.build_emissions(path, audio)

    @contextmanager
    def open_verifier(self, path: Path) -> Iterator[AudioVerifier]:
        with self.open_emissions(path) as emissions:
            yield AudioVerifier(emissions.audio.duration, partial(verify_passage, emissions))

    def explain_verdict(self, result: VerificationResult, passage: Passage) -> str:
        problem = build_verification_problem(result, passage, self.lexicon.language)
        return explain_problem(problem, is_applied=result.verdict is Verdict.FLAGGED)


@dataclass(frozen=True)
class MfaCheckEngine:
    mfa: MfaEngine
    lexicon: Lexicon
    fillers: Sequence[Pronunciation] = ()

    @contextmanager
    def open_verifier(self, path: Path) -> Iterator[AudioVerifier]:
        with open_audio(path) as audio:
            yield AudioVerifier(audio.duration, partial(self.mfa.verify_passage, audio))

    def explain_verdict(self, result: VerificationResult, passage: Passage) -> str:
        return "No path through the text survived MFA's beam."


type CheckEngine = DoslovaEngine | MfaCheckEngine


def compute_cache_key(path: Path) -> str:
    """Return the emission cache key of an audio file.

    The suffix distinguishes it from the file's playback copy, whose samples differ slightly.
    """
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() + "-original"


def select_mfa_engine(
    collection_name: str | None, language_options: LanguageOptions | None
) -> MfaCheckEngine:
    if language_options or not collection_name:
        raise click.UsageError("--engine mfa takes --collection, whose MFA model it uses.")
    collection = require_collection(collection_name)
    MfaEnvironment.from_environ().require_installed()
    if version := MfaVersion.objects.filter(collection=collection).first():
        return MfaCheckEngine(load_mfa_engine(version), get_shared_lexicon(collection))
    raise ServiceError(
        "“%(name)s” has no MFA model. Run `doslova train mfa` first.", name=collection
    )


def select_doslova_engine(
    collection_name: str | None, language_options: LanguageOptions | None, bar: ProgressBar
) -> DoslovaEngine:
    """Return the collection's current aligner, or the bootstrap aligner of the language."""
    if collection_name and not language_options:
        collection = require_collection(collection_name)
        lexicon = get_shared_lexicon(collection)
        model = load_current_aligner(collection, bar.start_job_step)
        return DoslovaEngine(model, lexicon, build_fillers(lexicon, get_guide_fillers(collection)))
    if language_options and not collection_name:
        lexicon = language_options.load_lexicon()
        storage_prefix = ensure_bootstrap_model(
            lexicon.language.code,
            language_options.letters,
            language_options.like,
            bar.start_job_step,
        )
        return DoslovaEngine(
            load_aligner_checkpoint(storage_prefix), lexicon, build_fillers(lexicon)
        )
    raise click.UsageError("Give either --collection or --language.")
