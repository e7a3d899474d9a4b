"""The single-use link that creates the first site admin."""

from django.db import transaction
from django.urls import reverse

from transcribe.accounts.models import SetupLink, User
from transcribe.accounts.selectors import has_site_admin


def get_or_create_setup_path() -> str | None:
    """Return the URL path of the setup link, or None if the site has an admin."""
    if has_site_admin():
        return None
    link = SetupLink.objects.first() or SetupLink.objects.create()
    return reverse("setup", args=[link.token])


@transaction.atomic
def redeem_setup_link(token: str, user: User) -> bool:
    """Delete the link and save `user` as a site admin. Return False if it was already used."""
    deleted_count, _counts_by_model = SetupLink.objects.filter(token=token).delete()
    if deleted_count:
        user.is_superuser = True
        user.save()
    return bool(deleted_count)
