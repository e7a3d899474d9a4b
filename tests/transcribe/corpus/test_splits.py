from itertools import pairwise

from tests.factories import create_stored_recording
from timedtext.records import Check, Origin, Phone, Segment, Word
from transcribe.corpus.models.recording import Split
from transcribe.corpus.services.splits import assign_splits
from transcribe.training.selectors.manual_spans import iter_manual_spans


def build_word(start, check=Check.ACCEPTED, origin=Origin.IMPORTED, edit=0):
    phones = (Phone("ə", start, start + 1),)
    return Word("a", start, start + 1, phones=phones, origin=origin, check=check, edit=edit)


def create_hour_long_recording(collection):
    segments = [
        Segment(time, time + 6, (build_word(time + 1), build_word(time + 3)))
        for time in range(0, 3594, 7)
    ]
    return create_stored_recording(collection, segments, aligner=False, duration=3600)


def test_stretches_partition_the_recording_between_segments(collection):
    stretches = list(create_hour_long_recording(collection).stretches.all())
    assert (stretches[0].start, stretches[-1].end) == (0, 3600)
    assert all(
        left.end == right.start and left.end % 7 == 6.5 for left, right in pairwise(stretches)
    )
    for split, expected_fraction in ((Split.TRAIN, 0.8), (Split.HELD_OUT, 0.1), (Split.TEST, 0.1)):
        seconds = sum(
            stretch.end - stretch.start for stretch in stretches if stretch.split == split
        )
        assert abs(seconds / 3600 - expected_fraction) < 0.02


def test_splits_are_never_reassigned(collection):
    recording = create_hour_long_recording(collection)
    original_stretches = list(recording.stretches.values_list())
    assign_splits(recording, [Segment(0, 3600)])
    assert list(recording.stretches.values_list()) == original_stretches


def test_no_manual_span_crosses_a_split_boundary(collection):
    words = tuple(build_word(time) for time in range(0, 600, 2))
    recording = create_stored_recording(collection, [Segment(0, 600, words)], aligner=False)
    spans = list(iter_manual_spans(collection))
    assert {span.split for span in spans} == set(Split)
    for span in spans:
        overlapping_stretches = recording.stretches.filter(start__lt=span.end, end__gt=span.start)
        assert {stretch.split for stretch in overlapping_stretches} == {span.split}


def test_automatic_and_flagged_words_end_a_manual_span(collection):
    words = (
        build_word(1, origin=Origin.TYPED, edit=1),
        build_word(2, Check.UNCHECKED, Origin.MACHINE),
        build_word(3, origin=Origin.TYPED, edit=2),
        build_word(4, Check.FLAGGED, Origin.TYPED, edit=2),
        build_word(5, origin=Origin.CONFIRMED, edit=3),
    )
    failed_segment = Segment(10, 14, (build_word(11), build_word(12, Check.FAILED)))
    create_stored_recording(collection, [Segment(0, 7, words), failed_segment], aligner=False)
    spans = [(span.start, span.end, span.is_trusted) for span in iter_manual_spans(collection)]
    assert spans == [(1, 2, True), (3, 4, True), (5, 6, True), (11, 12, True), (10, 14, False)]


def test_mostly_flagged_edit_gives_no_manual_span(collection):
    checks = [Check.FLAGGED, Check.ACCEPTED, Check.FLAGGED, Check.ACCEPTED, Check.FLAGGED]
    words = tuple(
        build_word(time, check, Origin.TYPED, edit=1) for time, check in enumerate(checks)
    )
    create_stored_recording(collection, [Segment(0, 7, words)], aligner=False)
    assert list(iter_manual_spans(collection)) == []


def test_held_out_failed_import_gives_only_its_whole_text(collection):
    failed_segment = Segment(10, 14, (build_word(11), build_word(12, Check.FAILED)))
    recording = create_stored_recording(collection, [failed_segment], aligner=False)
    recording.stretches.update(split=Split.HELD_OUT)
    spans = [(span.start, span.end, span.is_trusted) for span in iter_manual_spans(collection)]
    assert spans == [(10, 14, False)]
