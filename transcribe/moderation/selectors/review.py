"""The items of the review queue, as a reviewer sees them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from timedtext.tokenizer import strip_punctuation
from transcribe.corpus.models.collection import Collection
from transcribe.corrections.models import Edit
from transcribe.corrections.problems import EditProblemKind
from transcribe.corrections.selectors.review_queue import get_flagged_rows
from transcribe.moderation.excerpts import Excerpt
from transcribe.moderation.selectors.history import build_edit_excerpts


@dataclass(frozen=True)
class ReviewSummary:
    edit: Edit
    excerpt: Excerpt
    # Translated text that says what to listen for.
    reason: str
    flagged_words: list[str]

    @property
    def respellings(self) -> list[tuple[str, str]]:
        # In a template, `sounds_like.items` would return the respelling of the word "items".
        return list(self.edit.sounds_like.items())


def get_review_item_or_404(collection: Collection, pk: int) -> Edit:
    return get_object_or_404(Edit.review_items, pk=pk, recording__collection=collection)


def summarize_review_items(edits: Sequence[Edit]) -> list[ReviewSummary]:
    return [
        ReviewSummary(
            edit=edit,
            excerpt=excerpt,
            reason=_describe_review_reason(edit),
            flagged_words=[row.occurrence for row in get_flagged_rows(edit)],
        )
        for edit, excerpt in zip(edits, build_edit_excerpts(edits), strict=True)
    ]


def _describe_review_reason(edit: Edit) -> str:
    if edit.is_imported:
        return _("This text was imported, and may not be what was said.")
    # A restriction redacts `problem`, and a failed edit never had one.
    if edit.problem is None and edit.change_id:
        return _("Part of this edit is restricted.")
    if edit.problem is None:
        return _("The audio could not be checked.")
    word = strip_punctuation(edit.problem["word"])
    return _get_reason_template(edit.problem["kind"], has_word=bool(word)) % {"word": word}


def _get_reason_template(kind: str, has_word: bool) -> str:
    match kind:
        case EditProblemKind.GUEST_AUTHOR:
            return _("It was made without an account.")
        case EditProblemKind.UNCONFIRMED_PRONUNCIATION:
            return _("It teaches a new pronunciation of “%(word)s”.")
        case EditProblemKind.MISSING if has_word:
            return _("A word may be missing before “%(word)s”.")
        case EditProblemKind.MISSING:
            return _("There may be more speech than text.")
        case EditProblemKind.EXTRA:
            return _("“%(word)s” may not have been said.")
        case EditProblemKind.NO_ROOM:
            return _("There may be more text than speech.")
        case EditProblemKind.RESTRICTED:
            return _("Part of this edit is restricted.")
        case EditProblemKind.UNCLEAR:
            return _("The audio is hard to hear.")
        case EditProblemKind.MOSTLY_WILDCARD:
            return _("Most of it is marked as unclear.")
    return _("“%(word)s” may not be what was said.")
