"""Edits that run through the real pipeline, with a scripted verdict in place of the aligner's."""

import uuid
from collections import defaultdict
from dataclasses import replace
from functools import cache

from aligner.alignment.time_adjustment import (
    clamp_words_after,
    clamp_words_before,
    interpolate_word_times,
)
from aligner.types import Problem, ProblemKind, Verdict, VerificationResult
from audio.playback import PLAYBACK_SUFFIX, create_playback_copy
from tests.factories import DEMO_AUDIO_PATH, create_stored_recording
from timedtext.records import Check, Phone, Segment, Word
from transcribe.core.storage import file_storage
from transcribe.corpus.models.recording import Recording
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.anchoring import Conflict, find_anchor
from transcribe.corrections.selectors.edit_context import build_edit_context
from transcribe.corrections.selectors.edits import find_pending_edit
from transcribe.corrections.selectors.verification_input import build_verification_input
from transcribe.corrections.services.operations import submit_operation
from transcribe.corrections.services.submission import submit_edit
from transcribe.corrections.services.verdicts import finalize_edit, save_verdict


def build_segment(sentence, start, **fields):
    """Return a segment with one word per second from `start`, each 0.8 s long."""
    words = tuple(
        Word(occurrence, start + index, start + index + 0.8, **fields)
        for index, occurrence in enumerate(sentence.split())
    )
    return Segment(start, words[-1].end, words)


@cache
def store_playback_copy():
    """Return the storage name of a playback copy, which a restriction needs."""
    name = f"tests/playback{PLAYBACK_SUFFIX}"
    file_storage.write_entry(
        name, lambda path: create_playback_copy(DEMO_AUDIO_PATH, path, lambda _fraction: None)
    )
    return name


def create_recording(collection, *segments):
    return create_stored_recording(
        collection, segments, aligner=False, playback=store_playback_copy(), duration=30
    )


def list_segments(recording):
    return list(recording.segments.filter(removed=False).order_by("start", "pk"))


def submit_test_edit(recording, author, text, **fields):
    recording = Recording.objects.get(pk=recording.pk)
    request = {"key": uuid.uuid4(), "base_revision": recording.revision, "text": text, **fields}
    return submit_edit(recording, author, **request)[0]


def submit_test_operation(recording, author, kind, segments, words=(), **fields):
    """Submit an operation on `words`, by default all those of `segments`."""
    request = {
        "key": uuid.uuid4(),
        "kind": kind,
        "base_revision": Recording.objects.get(pk=recording.pk).revision,
        "segment": segments[0].pk,
        "next_segments": [segment.pk for segment in segments[1:]],
        "word_ids": [word.id for word in words],
        **fields,
    }
    return submit_operation(recording, author, **request)[0]


def save_scripted_verdict(edit, flagged=(), shift_seconds=0.0, rejected=False):
    """Flag the occurrences in `flagged`, and take `shift_seconds` from each neighbor."""
    edit = find_pending_edit(edit.pk)
    anchor = find_anchor(edit)
    if isinstance(anchor, Conflict):
        finalize_edit(edit, Edit.State.CONFLICT, current_text=anchor.current_text)
    else:
        verification_input = build_verification_input(edit, build_edit_context(edit, anchor))
        result = build_verification_result(verification_input.passage, flagged, shift_seconds)
        if rejected:
            problem = Problem(ProblemKind.MISMATCH, 0, edit.start, edit.end)
            result = replace(result, verdict=Verdict.REJECTED, problem=problem)
        assert save_verdict(edit, anchor, verification_input, result, None)
    return Edit.objects.get(pk=edit.pk)


def build_verification_result(passage, flagged, shift_seconds):
    words = [token.word for token in passage.tokens]
    left_words, right_words = (
        [token.word for token in side] for side in (passage.before, passage.after)
    )
    if words:
        if shift_seconds or any(token.is_new for token in passage.tokens):
            # Like the aligner, leave each adjacent neighbor a part of its time.
            min_start = (left_words[-1].start + left_words[-1].end) / 2 if left_words else 0
            max_end = (
                (right_words[0].start + right_words[0].end) / 2
                if right_words
                else passage.end + shift_seconds
            )
            words = interpolate_word_times(
                words,
                max(passage.start - shift_seconds, min_start),
                min(passage.end + shift_seconds, max_end),
            )
        left_words, right_words = (
            clamp_words_before(left_words, words[0].start),
            clamp_words_after(right_words, words[-1].end),
        )
    elif left_words and shift_seconds:
        left_words[-1] = replace(left_words[-1], end=max(passage.end, left_words[-1].end))
        right_words = clamp_words_after(right_words, left_words[-1].end)
    pronunciations = tuple(next(iter(token.pronunciations), None) for token in passage.tokens)
    words = tuple(
        replace(
            word,
            timed=True,
            phones=tuple(Phone(symbol, word.start, word.end) for symbol in pronunciation.phones),
            check=Check.FLAGGED if word.occurrence in flagged else Check.ACCEPTED,
        )
        for word, pronunciation in zip(words, pronunciations, strict=True)
    )
    flagged_indexes = [index for index, word in enumerate(words) if word.check is Check.FLAGGED]
    problem = (
        Problem(ProblemKind.MISMATCH, flagged_indexes[0], passage.start, passage.end)
        if flagged_indexes
        else None
    )
    verdict = Verdict.FLAGGED if problem else Verdict.ACCEPTED
    return VerificationResult(
        verdict, 0.0, problem, words, pronunciations, tuple(left_words), tuple(right_words)
    )


def find_words(recording, text):
    """Return the first occurrence of the words `text`, and the segments that have them."""
    occurrences = text.split()
    pairs = [(segment, word) for segment in list_segments(recording) for word in segment.words]
    for index in range(len(pairs)):
        segments, words = zip(*pairs[index : index + len(occurrences)], strict=True)
        if [word.occurrence for word in words] == occurrences:
            return list(dict.fromkeys(segments)), words
    raise AssertionError(f"{text!r} is not in the transcript")


def submit_replacement(recording, author, old_text, text, **fields):
    (segment, *next_segments), words = find_words(recording, old_text)
    return submit_test_edit(
        recording,
        author,
        text,
        segment=segment.pk,
        next_segments=[item.pk for item in next_segments],
        word_ids=[word.id for word in words],
        **fields,
    )


def apply_edit(recording, author, old_text, text, **verdict_options):
    """Replace the first occurrence of the words `old_text` with `text`."""
    edit = submit_replacement(recording, author, old_text, text)
    return save_scripted_verdict(edit, **verdict_options)


def assert_times_ordered(recording):
    """Only the segments of different speakers may overlap."""
    segments_by_speaker = defaultdict(list)
    for segment in list_segments(recording):
        assert all(segment.start <= word.start <= word.end <= segment.end for word in segment.words)
        segments_by_speaker[segment.speaker_id].append(segment)
    for segments in segments_by_speaker.values():
        for spans in (segments, [word for segment in segments for word in segment.words]):
            times = [time for span in spans for time in (span.start, span.end)]
            assert times == sorted(times), [
                (segment.start, segment.end, str(segment)) for segment in segments
            ]
