"""Random sequences of edits, structure operations, reviews, undos, restrictions and redrafts."""

import os
from collections import Counter
from contextlib import suppress
from itertools import pairwise

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from aligner.alignment.time_adjustment import resize_word
from tests.factories import create_test_collection, create_user
from tests.transcribe.corrections.scripted_edits import (
    assert_times_ordered,
    build_segment,
    create_recording,
    list_segments,
    save_scripted_verdict,
    submit_test_edit,
    submit_test_operation,
)
from timedtext.records import Check, Origin, Transcript
from timedtext.tokenizer import to_wordform
from transcribe.accounts.models import Role
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.history import is_consistent_with_log
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.trust import FLAGGED_CHECKS
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.changes import filter_undoable_changes
from transcribe.corrections.selectors.review_queue import get_flagged_rows, get_review_queue
from transcribe.corrections.services.retiming import move_segment
from transcribe.corrections.services.review import approve_edit, decline_edit, dispute_edit
from transcribe.corrections.services.structure_undo import find_blocking_segment, load_regroupings
from transcribe.corrections.services.undo import undo_changes
from transcribe.exchange.selectors import build_named_record, get_current_segments
from transcribe.imports.services.redrafting import resegment_draft
from transcribe.imports.services.text_replacement import replace_automatic_words
from transcribe.moderation.selectors.spelling import plan_spelling_change
from transcribe.moderation.services.history import undo_user_changes
from transcribe.moderation.services.spelling import apply_spelling_change
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction

EXAMPLE_COUNT = int(os.environ.get("DOSLOVA_TEST_EXAMPLES", "20"))
# Both words of a pair have the same phones, so a spelling change can swap them.
HOMOPHONES = [
    pair.split("/")
    for pair in [
        "grey/gray",
        "sail/sale",
        "meat/meet",
        "pair/pear",
        "tail/tale",
        "weak/week",
        "hair/hare",
        "mail/male",
        "peace/piece",
        "plain/plane",
        "road/rode",
        "sea/see",
        "son/sun",
        "steal/steel",
        "wait/weight",
        "bare/bear",
        "blue/blew",
        "brake/break",
        "deer/dear",
        "heal/heel",
        "night/knight",
        "pale/pail",
        "rain/reign",
        "stair/stare",
        "toe/tow",
        "waist/waste",
        "beat/beet",
        "cell/sell",
        "fair/fare",
        "flea/flee",
    ]
]
CANONICAL_FORMS = {form: pair[0] for pair in HOMOPHONES for form in pair}
SEGMENTS = [
    build_segment("one two three four", 1),
    build_segment("five six seven", 5),
    build_segment("eight nine ten", 10, origin=Origin.IMPORTED, check=Check.ACCEPTED),
    build_segment("eleven twelve", 13, origin=Origin.IMPORTED, check=Check.FLAGGED),
]

indexes = st.integers(0, 11)
author_indexes = st.integers(0, 2)
# Guests cannot change the structure.
account_indexes = st.integers(0, 1)
shifts = st.sampled_from([0.0, 0.3])


def select_item(items, index):
    return items[index % len(items)]


def canonicalize_words(text):
    return {CANONICAL_FORMS.get(form, form) for form in map(to_wordform, text.split())}


class ModerationMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.collection = create_test_collection()
        self.recording = create_recording(self.collection, *SEGMENTS)
        self.authors = [create_user(name, self.collection, Role.VOLUNTEER) for name in "ab"]
        self.authors.append(create_user("guest", is_guest=True))
        self.reviewer = create_user("reviewer", self.collection, Role.REVIEWER)
        self.initial_segments = self.list_records()
        self.unused_words = [pair[0] for pair in HOMOPHONES]
        # By edit id: the words that it introduced, none of which any other edit introduces.
        self.introduced_forms = {}
        # By edit id: the words that it retyped, confirmed or removed.
        self.repeated_forms = {}
        self.removed_forms = set()
        self.draft_count = 0

    def list_records(self):
        return [segment.to_record() for segment in list_segments(self.recording)]

    def list_words(self):
        return [word for segment in list_segments(self.recording) for word in segment.words]

    def list_queue(self):
        return list(get_review_queue(self.collection))

    def take_words(self, count):
        words, self.unused_words = self.unused_words[:count], self.unused_words[count:]
        return words

    def submit_and_verify(self, author_index, text, fields, new_words=(), **verdict_options):
        try:
            edit = submit_test_edit(self.recording, self.authors[author_index], text, **fields)
        except ServiceError:
            assert self.recording.restrictions.exists()
            return None
        self.introduced_forms[edit.pk] = set(new_words)
        self.repeated_forms[edit.pk] = canonicalize_words(text)
        self.removed_forms |= canonicalize_words(edit.old_text) - canonicalize_words(text)
        return save_scripted_verdict(edit, **verdict_options)

    def select_word_range(self, segment_index, start, length):
        segment = select_item(list_segments(self.recording), segment_index)
        start %= len(segment.words)
        words = segment.words[start : start + length]
        fields = {"segment": segment.pk, "word_ids": [word.id for word in words]}
        if not words:
            fields["left_id"] = segment.words[start - 1].id if start else None
            fields["right_id"] = segment.words[start].id
        return words, fields

    @precondition(list_words)
    @rule(
        author=author_indexes,
        word_range=st.tuples(indexes, indexes, st.integers(0, 4)),
        word_count=st.integers(0, 2),
        flagged_count=st.integers(0, 2),
        shift_seconds=shifts,
        disputed=st.sampled_from([False, False, False, True]),
    )
    def replace_words(self, author, word_range, word_count, flagged_count, shift_seconds, disputed):
        old_words, fields = self.select_word_range(*word_range)
        words = self.take_words(word_count)
        if old_words or words:
            verdict_options = {
                "flagged": words[:flagged_count],
                "shift_seconds": shift_seconds or 0.1 * (not old_words),
            }
            edit = self.submit_and_verify(
                author, " ".join(words), fields, words, rejected=disputed, **verdict_options
            )
            if edit and disputed:
                dispute_edit(edit)

    @precondition(list_words)
    @rule(
        author=author_indexes,
        word_range=st.tuples(indexes, st.sampled_from([0, 0, 1, 2]), st.sampled_from([9, 1, 2])),
        retype=st.booleans(),
        shift_seconds=shifts,
    )
    def confirm_words(self, author, word_range, retype, shift_seconds):
        words, fields = self.select_word_range(*word_range)
        text = " ".join(word.occurrence for word in words)
        self.submit_and_verify(
            author, text.swapcase() if retype else text, fields, shift_seconds=shift_seconds
        )

    @precondition(lambda self: self.unused_words)
    @rule(author=author_indexes, start=st.integers(0, 30), flagged=st.booleans())
    def add_speech(self, author, start, flagged):
        words, span = self.take_words(1), {"start": start / 2, "end": start / 2 + 0.7}
        self.submit_and_verify(author, words[0], span, words, flagged=words if flagged else ())

    def select_adjacent_segments(self, index):
        return select_item(list(pairwise(list_segments(self.recording))), index)

    def apply_operation(self, author_index, kind, segments, words=(), **fields):
        """Check that the operation, whether or not it is refused, changes no word."""
        old_words = set(self.list_words())
        with suppress(ServiceError):
            author = self.authors[author_index]
            submit_test_operation(self.recording, author, kind, segments, words, **fields)
        assert set(self.list_words()) == old_words

    @precondition(list_words)
    @rule(author=account_indexes, segment_index=indexes, word_index=indexes)
    def split_segment(self, author, segment_index, word_index):
        segment = select_item(list_segments(self.recording), segment_index)
        self.apply_operation(author, "split", [segment], [select_item(segment.words, word_index)])

    @precondition(lambda self: len(list_segments(self.recording)) > 1)
    @rule(author=account_indexes, index=indexes)
    def join_segments(self, author, index):
        self.apply_operation(author, "join", self.select_adjacent_segments(index))

    @precondition(list_words)
    @rule(author=account_indexes, segment_index=indexes, start=indexes, length=st.integers(1, 3))
    def assign_speaker(self, author, segment_index, start, length):
        """Each assignment has its own speaker, whose segments therefore overlap no others."""
        segment = select_item(list_segments(self.recording), segment_index)
        words = segment.words[start % len(segment.words) :][:length]
        name = f"S{self.recording.changes.count()}"
        self.apply_operation(author, "assign", [segment], words, speaker=name)

    @precondition(list_words)
    @rule(author=account_indexes, index=indexes, seconds=st.sampled_from([-0.6, 0.1, 1.5]))
    def retime_segment(self, author, index, seconds):
        with suppress(ServiceError), open_change_writer(self.recording.pk) as writer:
            segment = select_item(list_segments(self.recording), index)
            words = [resize_word(w, w.start + seconds, w.end + seconds) for w in segment.words]
            move_segment(writer, segment, words, (words[0].start, words[-1].end))
            writer.commit(Change.Kind.RETIMING, self.authors[author])

    @precondition(lambda self: len(list_segments(self.recording)) > 1)
    @rule(author=author_indexes, index=indexes, word_count=st.integers(0, 3), flagged=st.booleans())
    def replace_across_segments(self, author, index, word_count, flagged):
        left, right = self.select_adjacent_segments(index)
        if left.end <= right.start:
            words = self.take_words(word_count)
            fields = {
                "segment": left.pk,
                "next_segments": [right.pk],
                "word_ids": [left.words[-1].id, right.words[0].id],
            }
            flagged_words = words if flagged else ()
            self.submit_and_verify(author, " ".join(words), fields, words, flagged=flagged_words)

    @precondition(list_queue)
    @rule(index=indexes)
    def approve_item(self, index):
        edit = select_item(self.list_queue(), index)
        with suppress(ServiceError):
            approve_edit(edit, self.reviewer)
        if Edit.objects.filter(pk=edit.pk, state=Edit.State.PENDING):
            assert save_scripted_verdict(edit, shift_seconds=0.1).change

    @precondition(list_queue)
    @rule(index=indexes)
    def decline_item(self, index):
        edit = select_item(self.list_queue(), index)
        decline_edit(edit, self.reviewer)
        assert edit not in self.list_queue()

    @precondition(lambda self: filter_undoable_changes(self.recording.changes.all()))
    @rule(index=indexes)
    def undo_change(self, index):
        change = select_item(filter_undoable_changes(self.recording.changes.all())[::1], index)
        expected_count = 0 if find_blocking_segment(load_regroupings(change)) else 1
        summary = undo_changes(Change.objects.filter(pk=change.pk), self.reviewer)
        assert summary.change_count == expected_count

    @precondition(lambda self: len(self.introduced_forms) > 3)
    @rule(author=author_indexes)
    def undo_all_changes(self, author):
        undo_user_changes(self.authors[author], self.collection, self.reviewer)

    @precondition(lambda self: any(word.wordform in CANONICAL_FORMS for word in self.list_words()))
    @rule(index=indexes)
    def change_spelling(self, index):
        old = select_item(
            [word.wordform for word in self.list_words() if word.wordform in CANONICAL_FORMS], index
        )
        new = next(form for pair in HOMOPHONES if old in pair for form in pair if form != old)
        apply_spelling_change(plan_spelling_change(self.collection, old, new), self.reviewer)

    @precondition(lambda self: self.introduced_forms and self.recording.restrictions.count() < 2)
    @rule(start=st.integers(0, 14), duration=st.sampled_from([0.5, 2, None]))
    def add_restriction(self, start, duration):
        create_restriction(self.recording, duration and (start, start + duration), "", None)

    @precondition(lambda self: self.recording.restrictions.exists())
    @rule(index=indexes)
    def remove_restriction(self, index):
        lift_restriction(select_item(list(self.recording.restrictions.all()), index), None)

    @rule(offset=st.sampled_from([0.0, 0.15]), period=st.integers(1, 3))
    def apply_redraft(self, offset, period):
        self.draft_count += 1
        segments = []
        for segment in SEGMENTS:
            sentence = " ".join(
                word.occurrence if index % period else f"draft{'s' * self.draft_count}"
                for index, word in enumerate(segment.words)
            )
            segments.append(build_segment(sentence, segment.start + offset))
        current_segments = [
            build_named_record(segment) for segment in get_current_segments(self.recording)
        ]
        if segments := tuple(resegment_draft(Transcript(tuple(segments)), current_segments)):
            replace_automatic_words(self.recording, Transcript(segments), None, Change.Kind.REDRAFT)

    @invariant()
    def check_time_order(self):
        assert_times_ordered(self.recording)

    @invariant()
    def check_log_replay(self):
        assert is_consistent_with_log(Recording.objects.get(pk=self.recording.pk))

    @invariant()
    def check_flagged_words_are_queued_once(self):
        queue = self.list_queue()
        queued_ids = Counter(row.id for edit in queue for row in get_flagged_rows(edit))
        assert queued_ids == Counter(
            word.id for word in self.list_words() if word.check in FLAGGED_CHECKS
        )

    @invariant()
    def check_reverted_words_are_absent(self):
        """A reverted word may remain only if another user has since retyped or confirmed it."""
        applied_edits = self.recording.edits.filter(change__isnull=False)
        active_edits, words = (
            list(applied_edits.filter(change__reverted_by=None)),
            self.list_words(),
        )
        forms = canonicalize_words(" ".join(word.occurrence for word in words))
        for edit in applied_edits.filter(change__reverted_by__isnull=False):
            assert edit.pk not in {word.edit for word in words}
            repeated_by_others = [
                self.repeated_forms[other.pk]
                for other in active_edits
                if other.author_id != edit.author_id
            ]
            assert not forms & self.introduced_forms[edit.pk].difference(*repeated_by_others)
        if not self.recording.restrictions.exists():
            for edit in active_edits:
                assert self.introduced_forms[edit.pk] - self.removed_forms <= forms

    @precondition(lambda self: self.recording.changes.count() > 10)
    @rule()
    def check_full_undo_restores_the_import(self):
        undo_changes(self.recording.changes.all(), self.reviewer)
        for restriction in self.recording.restrictions.all():
            lift_restriction(restriction, None)
        assert self.list_records() == self.initial_segments


def test_invariants_hold_for_any_sequence_of_actions():
    run_state_machine_as_test(
        ModerationMachine,
        settings=settings(
            max_examples=EXAMPLE_COUNT,
            stateful_step_count=25,
            suppress_health_check=list(HealthCheck),
        ),
    )
