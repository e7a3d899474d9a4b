"""Transcribes a recording with faster-whisper. Importing this module loads no model library."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from aligner.progress import ignore_progress
from audio.source import AudioSource
from audio.types import ProgressCallback
from recognizer.chunking import Chunk
from recognizer.drafting import build_word_segments, detect_chunks, transcribe_chunks
from recognizer.exceptions import RecognizerError
from recognizer.whisper.languages import require_whisper_code
from recognizer.whisper.prompts import build_prompt
from timedtext.records import Segment, Transcript
from timedtext.segmentation.fragments import TimedFragment

if TYPE_CHECKING:
    from faster_whisper import WhisperModel
    from faster_whisper.transcribe import Segment as WhisperSegment

    from recognizer.whisper.model import ParallelWhisperModel

DEFAULT_WHISPER_MODEL = "openai/whisper-large-v3-turbo"
BEAM_SIZE = 5
# faster-whisper falls back to the next one while the text is repetitive or improbable.
TEMPERATURES = (0.0, 0.2, 0.4)
# The same as faster-whisper's `log_prob_threshold`.
MIN_MEAN_LOG_PROB = -1.0
# Repetition is measured on n-grams of this length. A loop is looked for in the last tokens.
REPETITION_NGRAM_LENGTH, LOOP_TAIL_TOKEN_COUNT = 4, 48


def transcribe_with_whisper(
    audio: AudioSource,
    language: str,
    model_directory: Path,
    progress: ProgressCallback = ignore_progress,
    hotwords: Sequence[str] = (),
) -> Transcript:
    """Return sentences with word times and confidences. Speech without text is an empty segment.

    `model_directory` comes from `prepare_whisper_model`. `hotwords` are names to put in the prompt,
    in order of priority.
    """
    code = require_whisper_code(language)
    chunks = detect_chunks(audio, progress)
    model = _load_model(model_directory, len(chunks))
    decode_chunk = partial(_decode_chunk, model, code, build_prompt(hotwords), audio)
    return transcribe_chunks(chunks, decode_chunk, language, progress, model.worker_count)


def _load_model(model_directory: Path, chunk_count: int) -> ParallelWhisperModel:
    # faster-whisper would treat a nonexistent path as a model name, and try to download it.
    if not (model_directory / "model.bin").is_file():
        raise RecognizerError(
            "There is no converted model in %(directory)s.", directory=model_directory
        )
    from recognizer.whisper.model import ParallelWhisperModel  # Imports torch.

    return ParallelWhisperModel(model_directory, chunk_count)


def _decode_chunk(
    model: WhisperModel,
    language_code: str,
    prompt: str,
    audio: AudioSource,
    chunk: Chunk,
    allow_repetition: bool = True,
) -> list[Segment]:
    """Return one segment per word."""
    results, _ = model.transcribe(
        chunk.read_samples(audio),
        language=language_code,
        beam_size=BEAM_SIZE,
        temperature=TEMPERATURES,
        without_timestamps=True,
        word_timestamps=True,
        hotwords=prompt or None,
        no_repeat_ngram_size=0 if allow_repetition else REPETITION_NGRAM_LENGTH,
    )
    # The first result covers the chunk. Requesting another would decode the silence after the last
    # word, which is where Whisper hallucinates.
    result = next(iter(results), None)
    # The text can exceed the decoder's token limit in scripts that need many tokens per word.
    if result and len(result.tokens) >= model.max_length // 2 - 1:
        decode = partial(_decode_chunk, model, language_code, prompt, audio)
        # A loop that persists at every temperature, as on a long cry, loses the rest of the chunk.
        if allow_repetition and _is_repetitive(result.tokens[-LOOP_TAIL_TOKEN_COUNT:]):
            return decode(chunk, allow_repetition=False)
        if len(chunk.regions) > 1 and not _is_degenerate(result):
            return [segment for half in chunk.split_in_half() for segment in decode(half)]
    fragments = [
        TimedFragment(word.word, float(word.start), float(word.end), float(word.probability))
        for word in (result.words if result else None) or ()
    ]
    return build_word_segments(chunk, fragments)


def _is_repetitive(tokens: Sequence[int]) -> bool:
    ngrams = {
        tuple(tokens[index : index + REPETITION_NGRAM_LENGTH]) for index in range(len(tokens))
    }
    return len(ngrams) < len(tokens) / 4


def _is_degenerate(result: WhisperSegment) -> bool:
    """Return whether the text is improbable or repetitive. Smaller chunks would give more of it."""
    return bool(result.avg_logprob < MIN_MEAN_LOG_PROB) or _is_repetitive(result.tokens)
