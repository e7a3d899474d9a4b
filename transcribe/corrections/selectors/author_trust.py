"""What the review policy needs to know about the author of an edit."""

from collections.abc import Sequence
from dataclasses import dataclass

from timedtext.records import Word
from transcribe.accounts.models import Role
from transcribe.corpus.selectors.roles import get_effective_role
from transcribe.corpus.trust import FLAGGED_CHECKS
from transcribe.corrections.models import Edit


@dataclass(frozen=True)
class AuthorTrust:
    is_guest: bool
    is_reviewer: bool
    # The author's earlier edits that have a flagged word among the replaced words.
    own_edit_ids: frozenset[int]


def load_author_trust(edit: Edit, old_words: Sequence[Word]) -> AuthorTrust:
    """Return the trust in the author of `edit`, which replaces `old_words`."""
    if edit.overturned:
        # The edit carries the authority of the reviewer who approved it.
        return AuthorTrust(is_guest=False, is_reviewer=True, own_edit_ids=frozenset())
    edit_ids = {word.edit for word in old_words if word.edit and word.check in FLAGGED_CHECKS}
    author_ids = dict(Edit.objects.filter(pk__in=edit_ids).values_list("pk", "author"))
    return AuthorTrust(
        is_guest=edit.author is None or edit.author.is_guest,
        is_reviewer=get_effective_role(edit.recording.collection, edit.author) >= Role.REVIEWER,
        own_edit_ids=frozenset(pk for pk in edit_ids if author_ids.get(pk) == edit.author_id),
    )
