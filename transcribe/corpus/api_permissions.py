"""DRF permission classes for views with `CollectionMixin` or `RecordingMixin`.

They raise instead of returning False, because a denial is a 401, 403 or 404 depending on the user.
`required_access` is published as the operation's `x-needs`.
"""

from typing import Any

from django.core.exceptions import PermissionDenied
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from transcribe.accounts.models import Role
from transcribe.corpus.permissions import get_edit_denial_reason, require_membership, require_role


class HasCollectionRole(BasePermission):
    """Require `required_role`, or a higher one, in `view.collection`."""

    required_role: Role

    @property
    def required_access(self) -> str:
        return self.required_role.name.lower()

    def has_permission(self, request: Request, view: Any) -> bool:
        require_role(request, view.collection, self.required_role)
        return True


class IsCollectionListener(HasCollectionRole):
    required_role = Role.LISTENER


class IsCollectionMember(IsCollectionListener):
    """Require an assigned role. The role that a public collection grants is not enough."""

    def has_permission(self, request: Request, view: Any) -> bool:
        require_membership(request, view.collection)
        return True


class IsCollectionVolunteer(HasCollectionRole):
    required_role = Role.VOLUNTEER


class IsCollectionReviewer(HasCollectionRole):
    required_role = Role.REVIEWER


class IsCollectionAdmin(HasCollectionRole):
    required_role = Role.ADMIN


class CanEditRecording(IsCollectionVolunteer):
    """Require a volunteer, or a reviewer while `view.recording` is locked."""

    def has_permission(self, request: Request, view: Any) -> bool:
        role = require_role(request, view.collection, self.required_role)
        if reason := get_edit_denial_reason(view.recording, role):
            raise PermissionDenied(reason)
        return True
