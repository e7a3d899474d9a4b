from django.db.models import QuerySet

from transcribe.accounts.models import User
from transcribe.corpus.word_rows import REDACTED_TEXT
from transcribe.drafts.models import Draft


def get_readable_drafts(author: User) -> QuerySet[Draft]:
    """Return the drafts of `author` that are neither deleted nor redacted."""
    return author.drafts.exclude(editor_state__in=["", REDACTED_TEXT]).order_by("pk")
