from django.http import HttpRequest

from transcribe.accounts.models import Role
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.permissions import get_edit_denial_reason, get_request_access, require_role


def can_name_speakers(request: HttpRequest, recording: Recording) -> bool:
    """A name is not verified, so a guest may not give one."""
    role = require_role(request, recording.collection, Role.LISTENER)
    return request.user.is_authenticated and not get_edit_denial_reason(recording, role)


def can_see_suggested_names(request: HttpRequest, recording: Recording) -> bool:
    """A suggested name may come from an unpublished recording, so it is only for members."""
    is_member = get_request_access(request, recording.collection).is_member
    return is_member and can_name_speakers(request, recording)
