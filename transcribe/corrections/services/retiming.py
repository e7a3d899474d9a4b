"""Move a segment to another time span, and align its words there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from aligner.alignment.time_adjustment import (
    clamp_words_after,
    clamp_words_before,
    interpolate_word_times,
)
from aligner.types import ProblemKind, Verdict, VerificationResult
from timedtext.records import Check, Word
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.services.change_log import ChangeWriter
from transcribe.corpus.time_spans import TimeSpan

# A neighbor that is pushed aside keeps at least this duration per word.
MIN_PUSHED_WORD_SECONDS = 0.1
# A checked neighbor's word may lose this much, as it may to an edit's alignment.
MAX_TRIM_SECONDS = 0.05


def is_verified(word: Word) -> bool:
    """Return whether the word's times are confirmed, so that nothing may displace it."""
    return word.manual and word.check is Check.ACCEPTED


def list_sequential_segments(segment: Segment) -> tuple[list[Segment], list[Segment]]:
    """Return the segments that must precede `segment`, and those that must follow, nearest first.

    Another known speaker's segments are omitted, because they may overlap it.
    """
    others = Segment.objects.filter(recording=segment.recording_id, removed=False)
    if segment.speaker_id:
        others = others.filter(speaker=segment.speaker_id) | others.filter(speaker=None)
    ordered = list(others.defer("rows").order_by("start", "pk"))
    index = ordered.index(segment)
    return ordered[:index][::-1], ordered[index + 1 :]


def merge_alignment(words: Sequence[Word], result: VerificationResult) -> list[Word]:
    """Return `words` with the times of `result`. Only imported words take its checks."""
    is_rejected = result.verdict is Verdict.REJECTED
    if result.problem and result.problem.kind is ProblemKind.NO_ROOM:
        raise ServiceError("The sentence does not fit into that time.")
    merged_words = []
    for word, aligned in zip(words, result.words, strict=True):
        is_heard = aligned.check is Check.ACCEPTED
        if is_verified(word) and is_rejected and not is_heard:
            raise ServiceError("The checked words of this sentence are not heard at that time.")
        check = word.check
        if word.manual and not word.edit and not is_verified(word):
            check = Check.FAILED if is_rejected and not is_heard else aligned.check
        merged_words.append(replace(aligned, check=check))
    return merged_words


def move_segment(
    writer: ChangeWriter, segment: Segment, words: Sequence[Word], span: TimeSpan
) -> None:
    """Give `segment` its new `words` and `span`, and push unchecked neighbors out of the span."""
    start = min([span[0], *(word.start for word in words)])
    end = max([span[1], *(word.end for word in words)])
    preceding, following = list_sequential_segments(segment)
    updates = [
        (segment, words, (start, end)),
        *_push_neighbors(preceding, start, -1),
        *_push_neighbors(following, end, +1),
    ]
    for updated_segment, _new_words, new_span in updates:
        _check_destination(writer.recording, updated_segment, new_span)
    for updated_segment, new_words, new_span in updates:
        is_swallowed = not new_words and new_span[0] >= new_span[1]
        writer.update_segment(updated_segment, new_words, new_span, removed=is_swallowed)


def _push_neighbors(
    neighbors: Sequence[Segment], limit: float, direction: int
) -> Iterator[tuple[Segment, Sequence[Word], TimeSpan]]:
    """Yield new words and spans for the `neighbors` that cross `limit`, in `direction` (±1)."""
    for neighbor in neighbors:
        near, far = (neighbor.start, neighbor.end)[::direction]
        if direction * (near - limit) >= 0:
            return
        words = neighbor.words
        clamp_words = clamp_words_after if direction > 0 else clamp_words_before
        new_words: Sequence[Word] = clamp_words(words, limit)
        far = limit + direction * max(direction * (far - limit), 0)
        shifts = [
            (word, max(abs(word.start - new.start), abs(word.end - new.end)))
            for word, new in zip(words, new_words, strict=True)
        ]
        displaced = [word for word, seconds in shifts if seconds > MAX_TRIM_SECONDS]
        if any(map(is_verified, displaced)):
            raise ServiceError("That time belongs to a sentence that has been checked.")
        if displaced and not any(map(is_verified, words)):
            seconds = max(abs(far - limit), MIN_PUSHED_WORD_SECONDS * len(words))
            far = limit + direction * seconds
            new_words = interpolate_word_times(words, *sorted([limit, far]))
        edges = [limit, far, *(time for word in new_words for time in (word.start, word.end))]
        yield neighbor, new_words, (min(edges), max(edges))
        limit = max(edges) if direction > 0 else min(edges)


def _check_destination(recording: Recording, segment: Segment, span: TimeSpan) -> None:
    if span[0] < 0 or span[1] > max(recording.duration, segment.end):
        raise ServiceError("There is no room for the sentences beside this one.")
    # The vault's words keep their times, so they could not return to a moved segment.
    if recording.is_restricted(min(span[0], segment.start), max(span[1], segment.end)):
        raise ServiceError("A sentence cannot be moved into or out of a restricted passage.")
