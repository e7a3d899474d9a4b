"""Trains an MFA acoustic model on manual spans."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from aligner.exceptions import MfaError
from aligner.mfa.command import run_mfa
from aligner.mfa.environment import MfaEnvironment
from aligner.progress import scale_progress
from aligner.types import Passage, Token
from audio.clips import encode_wav_clip
from audio.source import AudioSource
from audio.types import ProgressCallback

MfaUtterance = tuple[AudioSource, Passage]

MIN_UTTERANCE_SECONDS = 0.3
MAX_UTTERANCE_SECONDS = 60
MIN_TRAINING_SECONDS = 30
NOISE_PHONE = "spn"
# MFA's default recipe without speaker-adaptive training, since an edit is aligned in isolation.
TRAINING_STAGES: dict[str, dict[str, float]] = {
    "monophone": {"num_iterations": 40, "subset": 10000, "boost_silence": 1.25},
    "triphone": {"num_iterations": 35, "num_leaves": 2000, "max_gaussians": 10000},
    "lda": {"num_iterations": 35, "num_leaves": 2500, "max_gaussians": 15000},
}
MIN_ITERATION_COUNT = 12
ITERATION_LOG_PATTERN = re.compile(r"Iteration \d+ of")


class CorpusVocabulary:
    """Gives each set of pronunciations a placeholder word, which MFA's tokenizer cannot alter."""

    def __init__(self) -> None:
        self._placeholders: dict[tuple[str, ...], str] = {}

    def encode_tokens(self, tokens: Sequence[Token]) -> str:
        return " ".join(map(self._get_placeholder, tokens))

    def format_dictionary(self) -> str:
        return "".join(
            f"{placeholder}\t{variant}\n"
            for variants, placeholder in self._placeholders.items()
            for variant in variants
        )

    def _get_placeholder(self, token: Token) -> str:
        variants = tuple(
            " ".join(variant.phones) for variant in token.pronunciations if variant.phones
        )
        next_placeholder = f"w{len(self._placeholders)}"
        return self._placeholders.setdefault(variants or (NOISE_PHONE,), next_placeholder)


def train_mfa_model(
    environment: MfaEnvironment,
    utterances: Iterable[MfaUtterance],
    archive_path: Path,
    progress: ProgressCallback,
    effort: float = 1,
) -> float:
    """Write a model archive, and return the seconds of speech that it was trained on.

    `effort` scales the number of iterations in each stage.
    """
    environment.require_installed()
    utterances = [(audio, passage) for audio, passage in utterances if _is_trainable(passage)]
    seconds = sum(passage.end - passage.start for _, passage in utterances)
    if seconds < MIN_TRAINING_SECONDS:
        raise MfaError(
            "MFA needs %(required_seconds)s s of manual speech, and there is %(seconds)s s.",
            required_seconds=MIN_TRAINING_SECONDS,
            seconds=round(seconds),
        )
    stages = {
        name: options
        | {"num_iterations": max(round(options["num_iterations"] * effort), MIN_ITERATION_COUNT)}
        for name, options in TRAINING_STAGES.items()
    }
    iteration_count = sum(options["num_iterations"] for options in stages.values())
    completed_count = 0

    def report_progress(line: str) -> None:
        nonlocal completed_count
        completed_count += bool(ITERATION_LOG_PATTERN.search(line))
        progress(0.05 + 0.9 * min(completed_count / iteration_count, 1))

    with TemporaryDirectory(prefix="doslova-mfa-") as directory_name:
        temp_directory = Path(directory_name)
        corpus_directory = temp_directory / "corpus"
        dictionary_path = temp_directory / "words.dict"
        config_path = temp_directory / "config.json"
        write_corpus(
            utterances, corpus_directory, dictionary_path, scale_progress(progress, 0, 0.05)
        )
        config = {"training": [{name: options} for name, options in stages.items()]}
        config_path.write_text(json.dumps(config))
        run_mfa(
            environment,
            temp_directory,
            *("train", corpus_directory, dictionary_path, archive_path.absolute()),
            *("--config_path", config_path),
            on_log_line=report_progress,
        )
    progress(1)
    return seconds


def write_corpus(
    utterances: Sequence[MfaUtterance],
    corpus_directory: Path,
    dictionary_path: Path,
    progress: ProgressCallback,
) -> None:
    """Write a WAV file and a transcript for each utterance, and their pronunciation dictionary."""
    vocabulary = CorpusVocabulary()
    for index, (audio, passage) in enumerate(utterances):
        progress(index / len(utterances))
        # Each utterance is a speaker, so that its features are normalized alone, as an edit's are.
        speaker_directory = corpus_directory / f"s{index}"
        speaker_directory.mkdir(parents=True)
        wav_data = encode_wav_clip(audio, passage.start, passage.end)
        (speaker_directory / f"u{index}.wav").write_bytes(wav_data)
        text = vocabulary.encode_tokens(passage.tokens)
        (speaker_directory / f"u{index}.lab").write_text(text, encoding="utf-8")
    dictionary_path.write_text(vocabulary.format_dictionary(), encoding="utf-8")


def _is_trainable(passage: Passage) -> bool:
    has_phones = any(token.pronunciations for token in passage.tokens)
    duration = passage.end - passage.start
    return has_phones and MIN_UTTERANCE_SECONDS <= duration <= MAX_UTTERANCE_SECONDS
