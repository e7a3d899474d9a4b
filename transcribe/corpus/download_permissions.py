"""Access checks for original files and bulk downloads: for members, unless an admin allows more."""

from django.http import HttpRequest
from django.utils.translation import gettext as _

from transcribe.corpus.models.collection import Collection
from transcribe.corpus.permissions import get_request_access, require_membership


def can_download_originals(request: HttpRequest, collection: Collection) -> bool:
    return collection.allows_public_originals or get_request_access(request, collection).is_member


def can_download_in_bulk(request: HttpRequest, collection: Collection) -> bool:
    return (
        collection.allows_public_bulk_downloads or get_request_access(request, collection).is_member
    )


def require_original_downloads(request: HttpRequest, collection: Collection) -> None:
    if not can_download_originals(request, collection):
        message = _("Only members of “%(name)s” may download its original recordings.")
        require_membership(request, collection, message % {"name": collection.name})


def require_bulk_downloads(request: HttpRequest, collection: Collection) -> None:
    if not can_download_in_bulk(request, collection):
        message = _("Only members of “%(name)s” may download many of its recordings at once.")
        require_membership(request, collection, message % {"name": collection.name})
