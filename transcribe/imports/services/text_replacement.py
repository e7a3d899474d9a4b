"""Replacing a recording's automatic words with those of a new transcript, as one change."""

from collections.abc import Sequence
from dataclasses import replace

from scoring.diff import find_matches
from timedtext.exceptions import Message
from timedtext.records import Annotation, Segment, Transcript, Word
from timedtext.spans import compute_overlap_seconds
from transcribe.accounts.models import User
from transcribe.core.template_filters import format_timestamp
from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.lineage import get_lineage_ids
from transcribe.corpus.services.change_log import ChangeWriter, open_change_writer
from transcribe.corpus.services.speakers import get_or_create_speaker
from transcribe.corpus.time_spans import trim_span
from transcribe.exchange.selectors import build_named_record, get_current_segments
from transcribe.imports.overlay import (
    OverlayResult,
    compute_overlay,
    get_overlap_candidates,
    get_overlap_index_range,
)
from transcribe.tiers.services.importing import save_extra_tiers

MAX_REPORTED_DIFFERENCE_COUNT = 10


def replace_automatic_words(
    recording: Recording,
    transcript: Transcript,
    author: User | None,
    kind: Change.Kind = Change.Kind.IMPORT,
) -> Message:
    """Merge `transcript`, which must be aligned and have words, and return a summary."""
    new_segments = [_clear_word_ids(segment) for segment in transcript.segments if segment.words]
    new_segments.sort(key=lambda segment: segment.start)
    with open_change_writer(recording.pk) as writer:
        overlay_writer = _OverlayWriter(writer)
        current_segments = overlay_writer.current_segments
        result = compute_overlay(current_segments, new_segments, _list_deleted_spans(recording))
        overlay_writer.apply_result(result)
        change = writer.commit(kind, author)
        protected_times = save_extra_tiers(writer.recording, transcript, change).protected_times
    return _build_summary(current_segments, result, protected_times)


class _OverlayWriter:
    """Turns an `OverlayResult` into segment updates."""

    def __init__(self, writer: ChangeWriter) -> None:
        self._writer = writer
        self._recording = writer.recording
        # Model instances, and their immutable records at the same indexes.
        self._stored_segments = get_current_segments(self._recording)
        self.current_segments = list(map(build_named_record, self._stored_segments))
        self._manual_speaker_segment_ids = _get_manual_speaker_segment_ids(self._recording)

    def apply_result(self, result: OverlayResult) -> None:
        unused_indexes = {index for index, words in enumerate(result.retained_words) if not words}
        overlapped_indexes: set[int] = set()
        for segment in result.added_segments:
            indexes = self._find_overlapping_indexes(segment)
            overlapped_indexes.update(indexes)
            # Reusing a segment preserves its unchanged words' ids, which pending edits reference.
            reused_index = next((index for index in indexes if index in unused_indexes), None)
            unused_indexes -= {reused_index}
            self._write_added_segment(segment, indexes, reused_index)
        added_segments = sorted(result.added_segments, key=lambda segment: segment.start)
        for index, words in enumerate(result.retained_words):
            if words:
                candidates = get_overlap_candidates(self.current_segments[index], added_segments)
                adjacent_words = result.retained_words[max(index - 1, 0) : index + 2]
                neighbors = [*(item.words for item in candidates), *filter(None, adjacent_words)]
                self._write_retained_words(index, words, neighbors)
            elif index in unused_indexes and (
                self.current_segments[index].words or index in overlapped_indexes
            ):
                self._writer.update_segment(self._stored_segments[index], (), removed=True)

    def _find_overlapping_indexes(self, segment: Segment) -> list[int]:
        """Return the indexes of the current segments that overlap `segment`, most overlap first."""
        overlap_seconds = {
            index: compute_overlap_seconds(self.current_segments[index], segment)
            for index in range(*get_overlap_index_range(segment, self.current_segments))
        }
        indexes = (index for index, seconds in overlap_seconds.items() if seconds > 0)
        return sorted(indexes, key=lambda index: -overlap_seconds[index])

    def _write_added_segment(
        self, segment: Segment, overlapping_indexes: list[int], reused_index: int | None
    ) -> None:
        overlapped = self._stored_segments[overlapping_indexes[0]] if overlapping_indexes else None
        if overlapped and (
            not segment.speaker or overlapped.pk in self._manual_speaker_segment_ids
        ):
            speaker = overlapped.speaker
        else:
            speaker = get_or_create_speaker(self._recording, segment.speaker)
        span = segment.start, min(segment.end, self._recording.duration)
        if reused_index is None:
            speaker_id = speaker.pk if speaker else None
            self._writer.add_segment(*span, segment.words, speaker_id, segment.starts_paragraph)
            return
        stored_segment = self._stored_segments[reused_index]
        stored_segment.speaker = speaker
        words = _reuse_word_ids(segment.words, self.current_segments[reused_index].words)
        self._writer.update_segment(stored_segment, words, span)

    def _write_retained_words(
        self, index: int, words: tuple[Word, ...], neighbors: Sequence[Sequence[Word]]
    ) -> None:
        current = self.current_segments[index]
        span = current.start, current.end
        for neighbor_words in neighbors:
            if neighbor_words is not words:
                span = trim_span(span, words, neighbor_words)
        if words != current.words or span != (current.start, current.end):
            numbered_words = _reuse_word_ids(words, current.words)
            self._writer.update_segment(self._stored_segments[index], numbered_words, span)


def _clear_word_ids(segment: Segment) -> Segment:
    return replace(segment, words=tuple(replace(word, id=0) for word in segment.words))


def _reuse_word_ids(words: Sequence[Word], old_words: Sequence[Word]) -> list[Word]:
    """Give each new word in `words` the id of the replaced word in `old_words` that it repeats."""
    retained_ids = {word.id for word in words} - {0}

    def get_diff_key(word: Word) -> int | str:
        return word.id if word.id in retained_ids else word.occurrence

    matches = find_matches(list(map(get_diff_key, old_words)), list(map(get_diff_key, words)))
    ids_by_index = {index: old_words[old_index].id for old_index, index in matches}
    return [replace(word, id=ids_by_index.get(index, word.id)) for index, word in enumerate(words)]


def _list_deleted_spans(recording: Recording) -> list[Annotation]:
    """Return the time ranges of the applied edits that deleted words and are not undone."""
    deletions = recording.edits.filter(text="", change__isnull=False, change__reverted_by=None)
    return [Annotation(start, end, "") for start, end in deletions.values_list("start", "end")]


def _get_manual_speaker_segment_ids(recording: Recording) -> set[int]:
    """Return the ids of the segments whose speaker a user assigned."""
    kinds = (Change.Kind.SPEAKER, Change.Kind.REASSIGNMENT)
    patches = Patch.objects.filter(change__recording=recording, change__kind__in=kinds)
    segment_ids = patches.filter(change__reverted_by=None).values_list("segment", flat=True)
    return get_lineage_ids(recording.pk, segment_ids)


def _build_summary(
    old_segments: Sequence[Segment], result: OverlayResult, protected_times: Sequence[float]
) -> Message:
    old_words = [word for segment in old_segments for word in segment.words]
    merged_words = [word for words in result.retained_words for word in words or ()]
    # Only the words that were already stored have ids.
    retained_count = sum(bool(word.id) for word in merged_words)
    added_count = sum(len(segment.words) for segment in result.added_segments)
    manual_count = sum(word.manual for word in old_words)
    parts = [
        Message(
            "Automatic words replaced: %(old)d. New words: %(new)d. Manual words kept: %(manual)d.",
            old=len(old_words) - retained_count,
            new=len(merged_words) - retained_count + added_count,
            manual=manual_count,
        )
    ]
    if automatic_count := retained_count - manual_count:
        parts.append(
            Message("Automatic words kept, outside the file's times: %(n)d.", n=automatic_count)
        )
    if result.difference_times:
        times = format_times(result.difference_times)
        parts.append(Message("The file differs from the manual words at %(times)s.", times=times))
    if protected_times:
        message_times = format_times(sorted(protected_times))
        parts.append(
            Message(
                "Translations and notes typed here were kept at %(times)s.", times=message_times
            )
        )
    return Message.join(parts)


def format_times(times: Sequence[float]) -> str:
    text = ", ".join(map(format_timestamp, times[:MAX_REPORTED_DIFFERENCE_COUNT]))
    return f"{text}…" if len(times) > MAX_REPORTED_DIFFERENCE_COUNT else text
