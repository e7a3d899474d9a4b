"""Access checks that the pages and the API of claims share."""

from django.http import HttpRequest

from transcribe.accounts.models import Role
from transcribe.accounts.permissions import require_account
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.permissions import require_role


def get_authorized_claimant_id(
    request: HttpRequest, recording: Recording, user_id: int | None
) -> int:
    """Return `user_id`, by default the current user's. Only a reviewer may act for another user."""
    actor = require_account(request)
    is_own = user_id in (None, actor.pk)
    require_role(request, recording.collection, Role.VOLUNTEER if is_own else Role.REVIEWER)
    return user_id or actor.pk
