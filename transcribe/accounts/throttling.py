"""The rate limit on API writes, per user or, for guests, per IP address."""

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework.exceptions import Throttled
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.throttling import SimpleRateThrottle

from transcribe.accounts.current_user import compute_ip_hash


class EditThrottle(SimpleRateThrottle):
    def get_rate(self) -> str:
        return f"{settings.EDITS_PER_MINUTE}/minute"

    def get_cache_key(self, request: Request, view: object) -> str | None:
        is_upload = request.resolver_match and request.resolver_match.url_name == "upload_api"
        if request.method in SAFE_METHODS or is_upload:
            return None
        return f"edits:{request.user.pk or compute_ip_hash(request)}"

    def throttle_failure(self) -> bool:
        raise Throttled(self.wait(), _("That is too many edits at once."))
