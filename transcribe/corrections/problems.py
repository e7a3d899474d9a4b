"""The reason that an edit was flagged or rejected: its stored form and its explanation."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TypedDict

from django.utils.translation import gettext as _

from aligner.types import Passage, VerificationResult
from lexicon.base import Language
from timedtext.records import Word
from timedtext.tokenizer import strip_punctuation, tokenize
from transcribe.core.template_filters import format_timestamp


class EditProblemKind(StrEnum):
    """The values are stored in `Edit.problem` and `Edit.rejected_for`, and returned by the API."""

    # Found by the aligner. These mirror `aligner.types.ProblemKind`.
    MISMATCH = "mismatch"
    MISSING = "missing"
    EXTRA = "extra"
    NO_ROOM = "no_room"
    UNCLEAR = "unclear"
    MOSTLY_WILDCARD = "mostly_wildcard"

    # Found by the review policy.
    ALIGNER_FLAGGED_WORD = "heard"
    UNCONFIRMED_PRONUNCIATION = "taught"
    OWN_FLAGGED_WORD = "own"
    GUEST_AUTHOR = "guest"

    # A new word lies in a restricted passage.
    RESTRICTED = "restricted"


class EditProblem(TypedDict):
    """The JSON in `Edit.problem`."""

    # A value of `EditProblemKind`.
    kind: str
    # The index of the word in the edit's text. For MISSING, that of the word after the gap.
    index: int
    # The occurrence at `index`. Empty for a gap at the end of the text.
    word: str
    start: float
    end: float
    # A respelling of the decoded phones.
    heard: str


def build_word_problem(kind: EditProblemKind, index: int, words: Sequence[Word]) -> EditProblem:
    """Return a problem at `words[index]`, or at the last word if `index` is past the end."""
    word = words[min(index, len(words) - 1)] if words else Word("", 0, 0)
    return EditProblem(
        kind=kind, index=index, word=word.occurrence, start=word.start, end=word.end, heard=""
    )


def build_verification_problem(
    result: VerificationResult, passage: Passage, language: Language
) -> EditProblem:
    """Convert `result.problem` to its stored form."""
    source = result.problem
    assert source, "result.problem is set unless the verdict is ACCEPTED"
    kind = EditProblemKind(source.kind)
    problem = build_word_problem(kind, source.index, [token.word for token in passage.tokens])
    if kind is EditProblemKind.MISSING and source.index >= len(passage.tokens):
        problem["word"] = ""
    problem["start"], problem["end"] = round(float(source.start), 3), round(float(source.end), 3)
    if source.decoded_phones:
        problem["heard"] = language.format_respelling(source.decoded_phones)
    return problem


def find_problem_offsets(problem: EditProblem, text: str) -> tuple[int, int]:
    """Return the start and end offsets in `text` of the problem's word, or of the gap before it."""
    occurrences = tokenize(text)
    if problem["index"] >= len(occurrences):
        return len(text), len(text)
    start = end = 0
    for occurrence in occurrences[: problem["index"] + 1]:
        # The tokenizer normalizes whitespace and Unicode, so `find` can fail and return -1.
        start = max(text.find(occurrence, end), end)
        end = min(start + len(occurrence), len(text))
    return start, start if problem["kind"] == EditProblemKind.MISSING else end


def explain_problem(problem: EditProblem, is_applied: bool) -> str:
    """Return the translated explanation for the edit's author."""
    template = _get_flagged_template(problem) if is_applied else _get_rejected_template(problem)
    return template % {
        "word": strip_punctuation(problem["word"]),
        "time": format_timestamp(problem["start"]),
    }


def _get_rejected_template(problem: EditProblem) -> str:
    match problem["kind"]:
        case EditProblemKind.MISSING if problem["word"]:
            return _("We hear more speech before “%(word)s” (%(time)s). Is a word missing?")
        case EditProblemKind.MISSING:
            return _("We hear speech at %(time)s that is not in the text. Listen again.")
        case EditProblemKind.EXTRA:
            return _("We do not hear “%(word)s” (%(time)s). Listen again: was it really said?")
        case EditProblemKind.RESTRICTED:
            return _("“%(word)s” (%(time)s) lies in a restricted passage. Leave it out.")
        case EditProblemKind.NO_ROOM:
            return _("This is more text than fits the audio at %(time)s. Listen again.")
    return _(
        "We hear something else at “%(word)s” (%(time)s). "
        "Listen again, or tell us how it is pronounced."
    )


def _get_flagged_template(problem: EditProblem) -> str:
    match problem["kind"]:
        case EditProblemKind.MISSING if problem["word"]:
            return _(
                "A word may be missing before “%(word)s” (%(time)s). A second listener will check."
            )
        case EditProblemKind.MISSING:
            return _("There may be more speech at %(time)s. A second listener will check.")
        case EditProblemKind.UNCLEAR:
            return _("The audio is hard to hear at %(time)s. A second listener will check.")
        case EditProblemKind.MOSTLY_WILDCARD:
            return _("Most of this is marked as unclear. A second listener will check.")
        case EditProblemKind.UNCONFIRMED_PRONUNCIATION:
            return _(
                "You can use “%(word)s” from now on. A second listener will confirm how it sounds."
            )
        case EditProblemKind.OWN_FLAGGED_WORD:
            return _("“%(word)s” (%(time)s) still waits for someone else to confirm it.")
        case EditProblemKind.GUEST_AUTHOR:
            return _("A second listener checks every edit made without an account.")
    return _("We are not sure of “%(word)s” (%(time)s). A second listener will check.")
