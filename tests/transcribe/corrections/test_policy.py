"""The review policy, as a pure function of unsaved objects."""

from dataclasses import replace

import pytest

from aligner.types import Passage, Problem, ProblemKind, Token, Verdict, VerificationResult
from lexicon import languages
from scoring.diff import compute_hunks
from timedtext.records import Check, Origin, Word
from transcribe.corrections.models import Edit
from transcribe.corrections.policy import PolicyInput, apply_review_policy
from transcribe.corrections.problems import EditProblemKind
from transcribe.corrections.selectors.author_trust import AuthorTrust
from transcribe.corrections.selectors.edit_context import EditContext
from transcribe.corrections.selectors.verification_input import VerificationInput

EARLIER_EDIT_ID, EDIT_ID = 1, 2
VOLUNTEER = AuthorTrust(is_guest=False, is_reviewer=False, own_edit_ids=frozenset())
GUEST = replace(VOLUNTEER, is_guest=True)
EARLIER_AUTHOR = replace(VOLUNTEER, own_edit_ids=frozenset({EARLIER_EDIT_ID}))


def build_policy_input(trust, previous_check, aligner_check):
    """Return a one-word edit, which confirms an earlier word unless `previous_check` is None."""
    word = Word("dog", 0, 1, origin=Origin.TYPED, check=aligner_check)
    previous = previous_check and replace(word, id=7, check=previous_check, edit=EARLIER_EDIT_ID)
    word = replace(word, id=previous.id) if previous else word
    old_words = [previous] if previous else []
    verification_input = VerificationInput(
        passage=Passage(0, 1, [Token(word, [])]),
        context=EditContext(0, 1, old_words, [], [], [], [], is_insertion=False),
        previous_words=[previous],
        hunks=compute_hunks([old.wordform for old in old_words], [word.wordform]),
        shared_pronunciations=[[]],
        respelled_words={},
    )
    if aligner_check is Check.ACCEPTED:
        result = VerificationResult(Verdict.ACCEPTED, 0, None, (word,))
    else:
        problem = Problem(ProblemKind.MISMATCH, 0, 0, 1)
        result = VerificationResult(Verdict.FLAGGED, 0, problem, (word,))
    return PolicyInput(Edit(pk=EDIT_ID), trust, verification_input, result, languages.load("en"))


@pytest.mark.parametrize(
    ("trust", "previous_check", "aligner_check", "expected"),
    [
        (VOLUNTEER, None, Check.ACCEPTED, (None, EDIT_ID, False)),
        (VOLUNTEER, None, Check.FLAGGED, ("mismatch", EDIT_ID, True)),
        (VOLUNTEER, Check.FLAGGED, Check.FLAGGED, (None, EDIT_ID, False)),
        (VOLUNTEER, Check.ACCEPTED, Check.FLAGGED, (None, EARLIER_EDIT_ID, False)),
        (EARLIER_AUTHOR, Check.FLAGGED, Check.ACCEPTED, ("own", EARLIER_EDIT_ID, False)),
        (GUEST, None, Check.ACCEPTED, ("guest", EDIT_ID, True)),
        (GUEST, Check.FLAGGED, Check.ACCEPTED, ("guest", EARLIER_EDIT_ID, False)),
        (GUEST, Check.ACCEPTED, Check.ACCEPTED, (None, EARLIER_EDIT_ID, False)),
    ],
)
def test_policy_sets_problem_attribution_and_review(trust, previous_check, aligner_check, expected):
    policy_input = build_policy_input(trust, previous_check, aligner_check)
    decision = apply_review_policy(policy_input, unconfirmed_indexes=())
    (word,) = decision.words
    kind = decision.problem and decision.problem["kind"]
    assert (kind, word.edit, decision.needs_review) == expected
    assert word.check is (Check.FLAGGED if kind else Check.ACCEPTED)


def test_unconfirmed_pronunciation_flags_an_accepted_word():
    policy_input = build_policy_input(VOLUNTEER, None, Check.ACCEPTED)
    decision = apply_review_policy(policy_input, unconfirmed_indexes={0})
    assert (decision.problem["kind"], decision.needs_review) == ("taught", True)


def test_problem_kinds_keep_their_stored_values():
    policy_values = {"heard", "taught", "own", "guest", "restricted"}
    assert set(EditProblemKind) == set(ProblemKind) | policy_values
