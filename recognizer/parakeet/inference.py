"""Transcribes a recording with Parakeet. Importing this module loads no model library."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from aligner.acoustic.blocks import Block
from aligner.frames import BLOCK_SECONDS, count_frames, get_block_indices
from aligner.pretrained import PARAKEET_MODEL
from aligner.progress import ignore_progress, scale_progress
from audio.source import AudioSource
from audio.types import ProgressCallback, Waveform
from recognizer.chunking import pack_chunks
from recognizer.drafting import (
    MIN_RETRY_SECONDS,
    VAD_PROGRESS_FRACTION,
    assemble_draft,
    build_word_segments,
    build_words,
)
from recognizer.parakeet.languages import ALPHABETS, require_parakeet_code
from recognizer.parakeet.stitching import append_window_words, find_untranscribed_speech, has_speech
from recognizer.vad import SpeechRegion, detect_speech
from timedtext.records import Segment, Transcript, Word
from timedtext.segmentation.fragments import TimedFragment

BLOCK_PROGRESS_END = 0.97

type WindowsDecoder = Callable[[Iterable[Waveform]], Iterator[Sequence[TimedFragment]]]


def transcribe_with_parakeet(
    audio: AudioSource,
    language: str,
    progress: ProgressCallback = ignore_progress,
    hotwords: Sequence[str] = (),
    model_name: str = PARAKEET_MODEL,
    adapted_weights_path: Path | None = None,
) -> Transcript:
    """Return sentences with word times and confidences. Speech without text is an empty segment.

    The model detects the language itself, so `language` only selects the alphabet. Decoding is
    biased toward `hotwords`. The encoder receives the aligner's windows, so with a feature cache
    one pass serves both.
    """
    alphabet = ALPHABETS[require_parakeet_code(language)]
    from recognizer.parakeet.decoding import WindowDecoder  # Imports torch.

    decoder = WindowDecoder(model_name, adapted_weights_path, alphabet, hotwords)
    regions = list(detect_speech(audio, scale_progress(progress, 0, VAD_PROGRESS_FRACTION)))
    block_progress = scale_progress(progress, VAD_PROGRESS_FRACTION, BLOCK_PROGRESS_END)
    words = _decode_blocks(audio, regions, decoder.decode_windows, block_progress)
    segments = [Segment(word.start, word.end, (word,)) for word in words]
    untranscribed_regions: list[SpeechRegion] = []
    for chunk in pack_chunks(list(find_untranscribed_speech(regions, words))):
        progress(BLOCK_PROGRESS_END)
        new_segments = []
        if chunk.seconds >= MIN_RETRY_SECONDS:
            [fragments] = decoder.decode_windows([chunk.read_samples(audio)])
            new_segments = build_word_segments(chunk, fragments)
        segments += new_segments
        untranscribed_regions += chunk.remove_transcribed(new_segments).regions
    progress(1.0)
    return assemble_draft(segments, untranscribed_regions, language)


def _decode_blocks(
    audio: AudioSource,
    regions: Sequence[SpeechRegion],
    decode_windows: WindowsDecoder,
    progress: ProgressCallback,
) -> list[Word]:
    """Return the words at or near `regions`, in time order.

    Each window is decoded whole: without the frames of its pauses, the decoder omits many words.
    """
    blocks = [
        Block(audio, index)
        for index in get_block_indices(0, count_frames(audio.duration))
        if has_speech(regions, index * BLOCK_SECONDS, (index + 1) * BLOCK_SECONDS)
    ]
    results = zip(blocks, decode_windows(map(Block.read_window, blocks)), strict=True)
    words: list[Word] = []
    for completed_count, (block, fragments) in enumerate(results, 1):
        window_start, window_end = block.window
        shift_word = partial(_shift_word, window_start, audio.duration)
        window_words = list(map(shift_word, build_words(fragments, window_end - window_start)))
        append_window_words(words, window_words, block.index * BLOCK_SECONDS)
        progress(completed_count / len(blocks))
    return [word for word in words if has_speech(regions, word.start, word.end)]


def _shift_word(offset_seconds: float, max_seconds: float, word: Word) -> Word:
    start, end = (
        min(max(round(time + offset_seconds, 3), 0.0), max_seconds)
        for time in (word.start, word.end)
    )
    return replace(word, start=start, end=end)
