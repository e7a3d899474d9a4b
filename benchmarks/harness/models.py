"""Aligner models, trained as the commands train them and cached until the source code changes."""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from filelock import FileLock

from aligner.acoustic.block_cache import BlockCache, set_feature_cache
from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from aligner.fillers import build_fillers
from aligner.frames import get_block_indices
from aligner.pretrained import PARAKEET_MODEL
from aligner.progress import ignore_progress
from aligner.tokenization import build_tokens
from aligner.training.bootstrap import create_bootstrap_model
from aligner.training.config import TrainingConfig
from aligner.training.packing import TrainingSpan, slice_span
from aligner.training.self_training import self_train_model
from aligner.training.trainer import train_aligner_model
from aligner.transcript import align_transcript
from aligner.types import Token
from audio.decode import decode_audio
from audio.source import InMemoryAudio
from benchmarks.harness.corpora import CZECH, Corpus
from benchmarks.harness.paths import REPOSITORY_ROOT, SHARED_DATA_DIRECTORY
from lexicon import languages
from lexicon.dictionary import Lexicon, Pronunciation
from recognizer.parakeet.languages import get_parakeet_code
from scoring.diff import find_matches
from timedtext.formats.registry import read_transcript
from timedtext.records import Check, Origin, Segment, Transcript, Word

MODEL_CACHE_DIRECTORY = REPOSITORY_ROOT / ".cache" / "aligner"
# A change to any of these files invalidates the cached models.
SOURCE_PATTERNS = ("aligner/**/*.py", "aligner/**/*.json", "lexicon/**/*.py", "lexicon/data/*")
EMISSION_CACHE_BYTES = 2**30
EMISSION_CACHE = BlockCache(MODEL_CACHE_DIRECTORY / "scores", EMISSION_CACHE_BYTES)
FEATURE_CACHE = BlockCache(MODEL_CACHE_DIRECTORY / "features", 8 * 2**30)

CZECH_TRAIN_DIRECTORY = SHARED_DATA_DIRECTORY / "czech" / "train"
CZECH_DEV_DIRECTORY = SHARED_DATA_DIRECTORY / "czech" / "dev"
CZECH_DEV_AUDIO = CZECH_DEV_DIRECTORY / "dev.opus"
CZECH_DEV_TRANSCRIPT = CZECH_DEV_DIRECTORY / "dev.vtt"

# Of every ten blocks of a recording, one is for validation and one is the test split.
SPLIT_BLOCK_SECONDS = 30
VALIDATION_BLOCK, TEST_BLOCK = 4, 9
# Czech treated as an unsupported language: a letter table, with Polish as the related language.
UNKNOWN_LANGUAGE_CODE = "qcz"


@cache
def load_audio(path: Path) -> InMemoryAudio:
    return InMemoryAudio(np.concatenate(list(decode_audio(path))))


@contextmanager
def disable_feature_cache() -> Iterator[None]:
    """For timing. Loading a model enables the cache, so load it first."""
    set_feature_cache(None)
    try:
        yield
    finally:
        set_feature_cache(FEATURE_CACHE)


def build_cached_emissions(model: AlignerModel, path: Path) -> CachedEmissions:
    return CachedEmissions(model, load_audio(path), str(path), EMISSION_CACHE)


@cache
def load_lexicon(code: str) -> Lexicon:
    if code == UNKNOWN_LANGUAGE_CODE:
        letter_table = Path(__file__).with_name("czech-letters.txt").read_text(encoding="utf-8")
        return Lexicon(languages.load(code, letter_table, like="pl"))
    return Lexicon(languages.load(code))


@cache
def load_fillers(code: str) -> list[Pronunciation]:
    return build_fillers(load_lexicon(code))


def build_typed_tokens(occurrences: Sequence[str], code: str) -> list[Token]:
    """Return untimed tokens for `occurrences`, as if a volunteer had typed them."""
    words = [Word(text, 0, 0, origin=Origin.TYPED, timed=False) for text in occurrences]
    return build_tokens(words, load_lexicon(code))


def read_manual_transcript(path: Path) -> Transcript:
    """Read a transcript, and mark all of its words as imported manual text."""
    return read_transcript(path).mark_words_imported()


def align_words(emissions: CachedEmissions, transcript: Transcript, code: str) -> list[Word]:
    aligned = align_transcript(emissions, transcript, load_lexicon(code), ignore_progress)
    return list(aligned.iter_words())


def match_words(hypothesis: Sequence[Word], reference: Sequence[Word]) -> list[tuple[int, int]]:
    """Return the indexes in `hypothesis` and in `reference` of each pair of matching wordforms."""
    hypothesis_forms = [word.wordform for word in hypothesis]
    return list(find_matches(hypothesis_forms, [word.wordform for word in reference]))


def _get_split_block(start_seconds: float) -> int:
    return int(start_seconds // SPLIT_BLOCK_SECONDS) % 10


def is_in_training_split(start_seconds: float) -> bool:
    return _get_split_block(start_seconds) not in (VALIDATION_BLOCK, TEST_BLOCK)


def get_bootstrap_model_directory(code: str) -> Path:
    language = load_lexicon(code).language

    def write_model(directory: Path) -> None:
        create_bootstrap_model(language, TrainingConfig(), ignore_progress).save(directory)

    return get_or_create_artifact(f"bootstrap-{code}", write_model)


def _load_model(directory: Path, code: str) -> AlignerModel:
    """Load a model with the transducer that a collection in this language gets."""
    transducer = PARAKEET_MODEL if get_parakeet_code(code) else ""
    return replace(AlignerModel.load(directory), transducer=transducer)


def load_bootstrap_model(code: str) -> AlignerModel:
    set_feature_cache(FEATURE_CACHE)
    return _load_model(get_bootstrap_model_directory(code), code)


def load_alignment_model(code: str) -> AlignerModel:
    """Return the model of `doslova align --language`, which has no transducer."""
    return replace(load_bootstrap_model(code), transducer="")


def load_self_trained_model(code: str, paths: Sequence[Path]) -> AlignerModel:
    """Return the model that `doslova check --language` trains on the audio at `paths`."""
    bootstrap_model, lexicon = load_bootstrap_model(code), load_lexicon(code)

    def write_model(directory: Path) -> None:
        drafting_model = replace(bootstrap_model, transducer=PARAKEET_MODEL)
        sources = [build_cached_emissions(drafting_model, path) for path in paths]
        selections = [(source, get_block_indices(0, source.frame_count)) for source in sources]
        config = TrainingConfig()
        model = self_train_model(bootstrap_model, selections, lexicon, config, ignore_progress)
        model.save(directory)

    digest = hashlib.sha256(" ".join(path.name for path in paths).encode()).hexdigest()[:8]
    return _load_model(get_or_create_artifact(f"self-trained-{code}-{digest}", write_model), code)


def align_training_segments(
    model: AlignerModel, corpus: Corpus = CZECH, minutes: float = math.inf, code: str = ""
) -> Iterator[tuple[InMemoryAudio, Segment]]:
    """Align and verify the first `minutes` of a training set. `code` overrides its language."""
    remaining_seconds, lexicon = 60 * minutes, load_lexicon(code or corpus.language_code)
    for path in corpus.list_recordings("train"):
        transcript = read_manual_transcript(path.with_suffix(".vtt"))
        segments = tuple(
            segment for segment in transcript.segments if segment.end < remaining_seconds
        )
        emissions, audio = build_cached_emissions(model, path), load_audio(path)
        aligned = align_transcript(
            emissions, replace(transcript, segments=segments), lexicon, ignore_progress
        )
        for segment in aligned.segments:
            yield audio, segment
        remaining_seconds -= audio.duration


def is_segment_accepted(segment: Segment) -> bool:
    return all(word.check is Check.ACCEPTED for word in segment.words)


def load_trained_model(
    corpus: Corpus = CZECH, minutes: float = math.inf, code: str = ""
) -> AlignerModel:
    """Return the model trained on the manual text of the first `minutes` of a training set."""
    code = code or corpus.language_code
    bootstrap_model = load_bootstrap_model(code)

    def write_model(directory: Path) -> None:
        segments = align_training_segments(bootstrap_model, corpus, minutes, code)
        _train_model(bootstrap_model, segments, load_lexicon(code)).save(directory)

    return _load_model(get_or_create_artifact(f"trained-{code}-{minutes}", write_model), code)


def _train_model(
    bootstrap_model: AlignerModel,
    segments: Iterator[tuple[InMemoryAudio, Segment]],
    lexicon: Lexicon,
) -> AlignerModel:
    training_spans, validation_spans = [], []
    for audio, segment in segments:
        span = TrainingSpan(audio, segment.start, segment.end, build_tokens(segment.words, lexicon))
        if _get_split_block(segment.start) == VALIDATION_BLOCK:
            validation_spans.append(span)
        elif is_in_training_split(segment.start):
            for is_accepted, tokens in groupby(
                span.tokens, lambda token: token.word.check is Check.ACCEPTED
            ):
                training_spans += [slice_span(span, list(tokens))] if is_accepted else []
    config = TrainingConfig(bootstrap_model.encoder)
    result = train_aligner_model(
        bootstrap_model, bootstrap_model, training_spans, validation_spans, config, ignore_progress
    )
    return result.model


@cache
def compute_model_cache_directory() -> Path:
    """Return the cache directory that is named after the digest of the source files."""
    paths = sorted(path for pattern in SOURCE_PATTERNS for path in REPOSITORY_ROOT.glob(pattern))
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()
    return MODEL_CACHE_DIRECTORY / digest[:12]


def get_or_create_artifact(name: str, write_artifact: Callable[[Path], object]) -> Path:
    """Return the cached file or directory `name`. One process creates it while the others wait."""
    path = compute_model_cache_directory() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if not path.exists():
            temp_path = path.with_name(f"partial-{name}")
            write_artifact(temp_path)
            temp_path.rename(path)
    return path
