"""The review policy: which words of an applied edit still need a second user's confirmation.

It combines the aligner's result with who wrote what. Nothing here queries the database.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from aligner.types import Verdict, VerificationResult
from lexicon.base import Language
from timedtext.records import Check, Word
from transcribe.corpus.trust import FLAGGED_CHECKS
from transcribe.corrections.models import Edit
from transcribe.corrections.problems import (
    EditProblem,
    EditProblemKind,
    build_verification_problem,
    build_word_problem,
)
from transcribe.corrections.selectors.author_trust import AuthorTrust
from transcribe.corrections.selectors.verification_input import VerificationInput
from transcribe.dictionary.models import Entry


@dataclass(frozen=True)
class PriorStatus:
    """The review status that a word had before the edit. The defaults describe a new word."""

    # The edit that the word was attributed to.
    edit_id: int = 0
    # It was manual and accepted.
    is_accepted: bool = False
    is_flagged: bool = False
    # It was flagged in an earlier edit by the same author.
    is_own_flag: bool = False
    # It was flagged, and this edit's author qualifies as the second user.
    is_second_confirmation: bool = False


@dataclass(frozen=True)
class PolicyDecision:
    # The edit's words, with `check` and `edit` as they are to be stored.
    words: Sequence[Word]
    # Why the edit is flagged. None if it is accepted.
    problem: EditProblem | None
    # False for a flagged edit whose flagged words all belong to earlier, already queued edits.
    needs_review: bool


@dataclass(frozen=True)
class PolicyInput:
    """An edit that is going to be applied, with everything that the policy reads."""

    edit: Edit
    trust: AuthorTrust
    verification_input: VerificationInput
    result: VerificationResult
    language: Language

    def get_prior_status(self, index: int) -> PriorStatus:
        word, previous = self.result.words[index], self.verification_input.previous_words[index]
        # A respelling that changes the phones makes it a new word.
        if previous is None or (
            self.edit.sounds_like.get(word.wordform) and previous.symbols != word.symbols
        ):
            return PriorStatus()
        is_flagged = previous.check in FLAGGED_CHECKS
        is_own_flag = is_flagged and previous.edit in self.trust.own_edit_ids
        return PriorStatus(
            edit_id=previous.edit,
            is_accepted=previous.manual and previous.check is Check.ACCEPTED,
            is_flagged=is_flagged,
            is_own_flag=is_own_flag,
            is_second_confirmation=is_flagged and not is_own_flag and not self.trust.is_guest,
        )


def should_share_entry(
    policy_input: PolicyInput, index: int, entry: Entry, is_supplied: bool
) -> bool:
    """Return whether the word at `index` confirms `entry`, which was not in the shared lexicon.

    `is_supplied` means that the author gave the pronunciation, instead of using a private entry.
    """
    trust = policy_input.trust
    if not (is_supplied or policy_input.get_prior_status(index).is_second_confirmation):
        return False
    is_second_user = entry.taught_by_id != policy_input.edit.author_id and not trust.is_guest
    return trust.is_reviewer or (is_second_user and entry.state != Entry.State.RETIRED)


def apply_review_policy(
    policy_input: PolicyInput, unconfirmed_indexes: Container[int]
) -> PolicyDecision:
    """Decide which words are flagged, and the edit's problem.

    `unconfirmed_indexes` are the words whose pronunciation comes from an unshared dictionary entry.
    """
    edit, words, flag_reasons = policy_input.edit, [], []
    for index, word in enumerate(policy_input.result.words):
        prior = policy_input.get_prior_status(index)
        reason = _find_flag_reason(policy_input, index, prior, index in unconfirmed_indexes)
        keeps_attribution = (
            (prior.is_accepted and not reason)
            or prior.is_own_flag
            or (prior.is_flagged and policy_input.trust.is_guest)
        )
        check = Check.FLAGGED if reason else Check.ACCEPTED
        words.append(
            replace(word, check=check, edit=prior.edit_id if keeps_attribution else edit.pk)
        )
        flag_reasons.append(reason)

    problem = _select_problem(policy_input, flag_reasons)
    if problem is None:
        return PolicyDecision(words, problem=None, needs_review=False)
    if words and not any(flag_reasons):
        # The problem concerns a gap or the whole edit, and one word has to carry the flag.
        index = min(problem["index"], len(words) - 1)
        words[index] = replace(words[index], check=Check.FLAGGED, edit=edit.pk)
    has_deletion = any(not hunk.new for hunk in policy_input.verification_input.hunks)
    needs_review = (
        not words
        or any(word.edit == edit.pk and word.check is Check.FLAGGED for word in words)
        or (has_deletion and problem["kind"] != EditProblemKind.OWN_FLAGGED_WORD)
    )
    return PolicyDecision(words, problem, needs_review)


def _find_flag_reason(
    policy_input: PolicyInput, index: int, prior: PriorStatus, is_unconfirmed: bool
) -> EditProblemKind | None:
    word = policy_input.result.words[index]
    # A word loses its id if the edit changes its case or punctuation.
    if policy_input.trust.is_guest and not (prior.is_accepted and word.id):
        return EditProblemKind.GUEST_AUTHOR
    if is_unconfirmed:
        return EditProblemKind.UNCONFIRMED_PRONUNCIATION
    if prior.is_own_flag:
        return EditProblemKind.OWN_FLAGGED_WORD
    if word.check is Check.ACCEPTED or policy_input.edit.overturned:
        return None
    # Users' confirmation overrides the aligner, except for a word in or next to the changed text.
    hunks = policy_input.verification_input.hunks
    is_near_change = any(hunk.new.start - 1 <= index <= hunk.new.stop for hunk in hunks)
    if (prior.is_accepted or prior.is_second_confirmation) and not is_near_change:
        return None
    return EditProblemKind.ALIGNER_FLAGGED_WORD


def _select_problem(
    policy_input: PolicyInput, flag_reasons: Sequence[EditProblemKind | None]
) -> EditProblem | None:
    """Return the one problem to report, given the flag reason of each word."""
    result, verification_input = policy_input.result, policy_input.verification_input
    hunks = verification_input.hunks
    if result.verdict is Verdict.ACCEPTED:
        for kind in (EditProblemKind.UNCONFIRMED_PRONUNCIATION, EditProblemKind.OWN_FLAGGED_WORD):
            if kind in flag_reasons:
                return build_word_problem(kind, flag_reasons.index(kind), result.words)
    elif not policy_input.edit.overturned and (any(flag_reasons) or _has_gap_problem(policy_input)):
        return build_verification_problem(result, verification_input.passage, policy_input.language)
    if policy_input.trust.is_guest and (hunks or any(flag_reasons) or not result.words):
        index = hunks[0].new.start if hunks else 0
        return build_word_problem(EditProblemKind.GUEST_AUTHOR, index, result.words)
    for index, reason in enumerate(flag_reasons):
        if reason:
            return build_word_problem(reason, index, result.words)
    return None


def _has_gap_problem(policy_input: PolicyInput) -> bool:
    """Return whether a verdict other than ACCEPTED concerns a gap that the edit is responsible for.

    It concerns a gap if the aligner accepted every word. An edit that only repeats manual text is
    not responsible.
    """
    verification_input = policy_input.verification_input
    repeats_manual_text = not verification_input.hunks and all(
        word.manual for word in verification_input.context.old_words
    )
    return not repeats_manual_text and all(
        word.check is Check.ACCEPTED for word in policy_input.result.words
    )
