"""DRF permission classes that do not depend on a collection.

They raise instead of returning False, so that pages and the API give the same errors.
`required_access` is published as the operation's `x-needs`.
"""

from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.views import APIView

from transcribe.accounts.permissions import require_account, require_site_admin


class HasAccount(BasePermission):
    required_access = "account"

    def has_permission(self, request: Request, view: APIView) -> bool:
        require_account(request)
        return True


class IsSiteAdmin(BasePermission):
    required_access = "site admin"

    def has_permission(self, request: Request, view: APIView) -> bool:
        require_site_admin(request)
        return True
