"""The fields that a user may see."""

from django.db.models import Q, QuerySet

from transcribe.accounts.models import Role, User
from transcribe.catalog.models import Field
from transcribe.corpus.selectors.roles import get_collections_with_role, get_visible_collections


def get_visible_fields(user: User | None) -> QuerySet[Field]:
    """Return the public fields of the collections that `user` may open, and all of an admin's."""
    return Field.objects.filter(
        Q(is_public=True, collection__in=get_visible_collections(user))
        | Q(collection__in=get_collections_with_role(user, Role.ADMIN))
    )
