"""The steps of drafting that do not depend on the model: from chunks of speech to sentences."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from aligner.progress import scale_progress
from audio.source import AudioSource
from audio.types import ProgressCallback
from recognizer.chunking import Chunk, pack_chunks
from recognizer.vad import SpeechRegion, build_empty_segments, detect_speech
from timedtext.records import Segment, Transcript, Word
from timedtext.segmentation.fragments import TimedFragment, build_segments
from timedtext.segmentation.sentences import split_into_sentences

VAD_PROGRESS_FRACTION = 0.03
# The models sometimes skip a sentence, so untranscribed speech is decoded again. A short remainder
# is more often laughter, for which they would hallucinate text.
MAX_PASS_COUNT = 2
MIN_RETRY_SECONDS = 2.5

# Returns the result of `build_word_segments`.
type ChunkDecoder = Callable[[Chunk], list[Segment]]


def detect_chunks(audio: AudioSource, progress: ProgressCallback) -> list[Chunk]:
    """Return the speech in chunks, and report the first VAD_PROGRESS_FRACTION of `progress`."""
    regions = list(detect_speech(audio, scale_progress(progress, 0, VAD_PROGRESS_FRACTION)))
    return list(pack_chunks(regions))


def transcribe_chunks(
    chunks: Sequence[Chunk],
    decode_chunk: ChunkDecoder,
    language: str,
    progress: ProgressCallback,
    worker_count: int = 1,
) -> Transcript:
    """Return sentences, and empty segments for speech without text. Report the rest of progress."""
    decoding_progress = scale_progress(progress, VAD_PROGRESS_FRACTION, 1)
    segments: list[Segment] = []
    untranscribed_regions: list[SpeechRegion] = []
    completed_seconds, total_seconds = 0.0, sum(chunk.seconds for chunk in chunks)
    pool = ThreadPoolExecutor(worker_count)
    try:
        results = pool.map(partial(_transcribe_chunk, decode_chunk), chunks)
        for chunk, (chunk_segments, remainder) in zip(chunks, results, strict=True):
            segments += chunk_segments
            untranscribed_regions += remainder.regions
            completed_seconds += chunk.seconds
            decoding_progress(min(completed_seconds / total_seconds, 1.0))
    finally:
        pool.shutdown(cancel_futures=True)
    progress(1.0)
    return assemble_draft(segments, untranscribed_regions, language)


def assemble_draft(
    word_segments: Sequence[Segment], untranscribed_regions: Sequence[SpeechRegion], language: str
) -> Transcript:
    """Group `word_segments` into sentences, with empty segments for `untranscribed_regions`."""
    segments = [*word_segments, *build_empty_segments(untranscribed_regions)]
    segments.sort(key=lambda segment: segment.start)
    return split_into_sentences(Transcript(tuple(segments), language))


def build_words(fragments: Sequence[TimedFragment], seconds: float) -> Sequence[Word]:
    """Join the `fragments` of `seconds` of audio into words."""
    text = "".join(fragment.text for fragment in fragments)
    [segment] = build_segments(text, 0.0, seconds, fragments)
    return segment.words


def build_word_segments(chunk: Chunk, fragments: Sequence[TimedFragment]) -> list[Segment]:
    """Convert `fragments` in chunk time to words in recording time.

    Each word has its own segment, so that empty segments can later be sorted in between.
    """
    segments = []
    for word in build_words(fragments, chunk.seconds):
        start, end = chunk.map_to_recording(word.start, word.end)
        segments.append(Segment(start, end, (replace(word, start=start, end=end),)))
    return segments


def _transcribe_chunk(decode_chunk: ChunkDecoder, chunk: Chunk) -> tuple[list[Segment], Chunk]:
    """Return one segment per word, and the speech that has no text after every pass."""
    segments: list[Segment] = []
    for _ in range(MAX_PASS_COUNT):
        new_segments = decode_chunk(chunk)
        segments += new_segments
        chunk = chunk.remove_transcribed(new_segments)
        if not new_segments or chunk.seconds < MIN_RETRY_SECONDS:
            break
    return segments, chunk
