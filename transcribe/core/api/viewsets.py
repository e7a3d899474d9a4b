"""The base class of every API view."""

from typing import Any

from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.viewsets import GenericViewSet

from transcribe.core.api.pagination import PagePagination


# A `GenericViewSet` that checks the rate limit, then the method, then the permissions. DRF checks
# permissions first, which would leave denied requests unthrottled and hide a 405 behind a 401.
# It has no docstring because drf-spectacular would publish it for every subclass.
class BaseViewSet(GenericViewSet[Any]):
    pagination_class: type[BasePagination] | None = PagePagination

    def check_permissions(self, request: Request) -> None:
        super().check_throttles(request)
        if str(request.method).lower() in self.action_map:
            super().check_permissions(request)

    def check_throttles(self, request: Request) -> None:
        """Do nothing: `check_permissions` has counted the request."""
