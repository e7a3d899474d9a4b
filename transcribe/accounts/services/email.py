from allauth.account.models import EmailAddress

from transcribe.accounts.models import User


def set_email(user: User, email: str) -> None:
    """Replace the email address of `user`. An empty `email` removes it."""
    user.email = email
    user.save(update_fields=["email"])
    # allauth stored a copy of the old address at sign-up, which nothing reads.
    EmailAddress.objects.filter(user=user).delete()
