"""Replaces the times of words that Doslova's aligner has verified with MFA's. Checks are kept."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from aligner.mfa.engine import SEARCH_MARGIN_SECONDS, MfaEngine
from aligner.tokenization import build_tokens
from aligner.types import MAX_PASSAGE_SECONDS, Passage, Token, Verdict, VerificationResult
from audio.source import AudioSource
from audio.types import ProgressCallback
from lexicon.dictionary import Lexicon, Pronunciation
from timedtext.records import Check, Segment, Transcript, Word

MAX_CHUNK_SECONDS = 30
# Segments whose words overlap by more than this are simultaneous speech, which MFA cannot align.
MAX_OVERLAP_SECONDS = 0.1


def retime_passage(
    engine: MfaEngine, audio: AudioSource, passage: Passage, result: VerificationResult
) -> VerificationResult:
    """Return `result` with MFA's times, or unchanged if MFA cannot align the passage."""
    words = result.words
    if not words or result.verdict is Verdict.REJECTED:
        return result
    start, end = words[0].start, words[-1].end
    if any(
        overlap_start < end and start < overlap_end
        for overlap_start, overlap_end in passage.overlaps
    ):
        return result
    # The verdict depends on the chosen pronunciations, so MFA is given no others.
    tokens = [
        Token(word, [pronunciation] if pronunciation else ())
        for word, pronunciation in zip(words, result.pronunciations, strict=True)
    ]
    before = _replace_words(passage.before, result.before)
    after = _replace_words(passage.after, result.after)
    if not before:
        start = min(start, passage.start)
    if not after:
        end = max(end, passage.end)
    mfa_result = engine.verify_passage(audio, Passage(start, end, tokens, before, after))
    if mfa_result.verdict is Verdict.REJECTED:
        return result
    retimed_words = _copy_checks(mfa_result.words, words)
    return replace(result, words=retimed_words, before=mfa_result.before, after=mfa_result.after)


def retime_transcript(
    engine: MfaEngine,
    audio: AudioSource,
    transcript: Transcript,
    lexicon: Lexicon,
    progress: ProgressCallback,
) -> tuple[Transcript, list[Segment]]:
    """Return the retimed transcript, and its segments in which some words were not retimed."""
    segments, incomplete_segments = list(transcript.segments), []
    min_time = 0.0
    for index, segment in enumerate(segments):
        progress(index / len(segments))
        if not segment.words:
            min_time = max(min_time, segment.end)
            continue
        max_time = audio.duration
        if index + 1 < len(segments):
            max_time = min(max_time, _get_speech_start(segments[index + 1]))
        words, is_complete = _retime_segment_words(
            engine, audio, segment.words, min_time, max_time, lexicon
        )
        min_time = max(min_time, words[-1].end)
        start, end = min(segment.start, words[0].start), max(segment.end, words[-1].end)
        segments[index] = replace(segment, start=start, end=end, words=tuple(words))
        if not is_complete:
            incomplete_segments.append(segments[index])
    progress(1)
    return replace(transcript, segments=tuple(segments)), incomplete_segments


def _get_speech_start(segment: Segment) -> float:
    return segment.words[0].start if segment.words else segment.start


def _retime_segment_words(
    engine: MfaEngine,
    audio: AudioSource,
    original_words: Sequence[Word],
    min_time: float,
    max_time: float,
    lexicon: Lexicon,
) -> tuple[list[Word], bool]:
    """Return the words, and whether MFA retimed all of them."""
    words = list(original_words)
    if max(min_time - words[0].start, words[-1].end - max_time) > MAX_OVERLAP_SECONDS:
        return words, False
    is_complete = True
    for chunk in _split_into_chunks(original_words):
        chunk_start = words[chunk.start - 1].end if chunk.start else min_time
        chunk_end = words[chunk.stop].start if chunk.stop < len(words) else max_time
        retimed_words = _retime_chunk(engine, audio, words[chunk], chunk_start, chunk_end, lexicon)
        if retimed_words is None:
            is_complete = False
        else:
            words[chunk] = retimed_words
    return words, is_complete


def _split_into_chunks(words: Sequence[Word]) -> Iterator[slice]:
    """Yield up to about MAX_CHUNK_SECONDS each, split at the longest pause in the second half."""
    start = 0
    while start < len(words):
        end = start + 1
        while end < len(words) and words[end].end - words[start].start <= MAX_CHUNK_SECONDS:
            end += 1
        if end < len(words):
            second_half = range((start + end + 1) // 2, end + 1)
            end = max(second_half, key=lambda index: words[index].start - words[index - 1].end)
        yield slice(start, end)
        start = end


def _retime_chunk(
    engine: MfaEngine,
    audio: AudioSource,
    words: Sequence[Word],
    min_time: float,
    max_time: float,
    lexicon: Lexicon,
) -> Sequence[Word] | None:
    """Return the words with MFA's times, between `min_time` and `max_time`, or None."""
    start = max(words[0].start - SEARCH_MARGIN_SECONDS, min_time)
    end = min(words[-1].end + SEARCH_MARGIN_SECONDS, max_time)
    # MFA would find times even for text that does not occur in the audio.
    is_unverified = any(word.check is Check.FAILED or not word.timed for word in words)
    if end - start > MAX_PASSAGE_SECONDS or is_unverified:
        return None
    # An aligned word keeps the pronunciation with which it was verified.
    tokens = [
        Token(word, [Pronunciation(word.symbols, word.spoken)]) if word.phones else token
        for word, token in zip(words, build_tokens(words, lexicon), strict=True)
    ]
    result = engine.verify_passage(audio, Passage(start, end, tokens))
    return None if result.verdict is Verdict.REJECTED else _copy_checks(result.words, words)


def _replace_words(tokens: Sequence[Token], words: Sequence[Word]) -> list[Token]:
    return [replace(token, word=word) for token, word in zip(tokens, words, strict=True)]


def _copy_checks(retimed_words: Sequence[Word], checked_words: Sequence[Word]) -> tuple[Word, ...]:
    return tuple(
        replace(word, check=checked_word.check)
        for word, checked_word in zip(retimed_words, checked_words, strict=True)
    )
