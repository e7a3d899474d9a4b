import secrets
from datetime import datetime, timedelta

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

# Ranks below every `Role`. It is stored only in the membership of a blocked non-member.
NO_ROLE = 0
INVITATION_LIFETIME_DAYS = 14


class Role(models.IntegerChoices):
    """A user's role in a collection. Each includes the permissions of the lower ones."""

    LISTENER = 1, gettext_lazy("Listener")
    VOLUNTEER = 2, gettext_lazy("Volunteer")
    REVIEWER = 3, gettext_lazy("Reviewer")
    ADMIN = 4, gettext_lazy("Admin")


def generate_token() -> str:
    return secrets.token_urlsafe(24)


def compute_invitation_expiry(day_count: int = INVITATION_LIFETIME_DAYS) -> datetime:
    return timezone.now() + timedelta(days=day_count)


class User(AbstractUser):
    """An account or a guest. A superuser is a site admin, and so an admin of every collection."""

    # A guest edits without an account, cannot log in, and is identified only by a session.
    is_guest = models.BooleanField(default=False)
    # The result of `compute_ip_hash` for a guest, and empty for an account.
    address = models.CharField(max_length=64, blank=True)
    # The personal data is erased, and the row remains only as the author of its edits.
    is_deleted = models.BooleanField(default=False)

    def __str__(self) -> str:
        if self.is_deleted:
            return _("Former volunteer %(number)s") % {"number": self.pk}
        return _("Guest %(number)s") % {"number": self.pk} if self.is_guest else self.username

    def get_absolute_url(self) -> str:
        return reverse("person", args=[self.pk])


class Invitation(models.Model):
    """A link that grants a role in a collection to at most `max_uses` users."""

    token = models.CharField(max_length=64, default=generate_token, unique=True)
    collection = models.ForeignKey("corpus.Collection", models.CASCADE, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role)
    sender = models.ForeignKey(User, models.CASCADE, related_name="+")
    # The recipient, if the link was sent by email.
    email = models.EmailField(blank=True)
    expires = models.DateTimeField(default=compute_invitation_expiry)
    max_uses = models.PositiveSmallIntegerField(default=1)
    # Not the size of `accepted_by`, from which a deleted account is removed.
    use_count = models.PositiveSmallIntegerField(default=0)
    accepted_by = models.ManyToManyField(User, related_name="accepted_invitations")

    def __str__(self) -> str:
        return f"invitation to {self.collection}"

    def get_absolute_url(self) -> str:
        return reverse("join", args=[self.token])


class Token(models.Model):
    """An API token, which authenticates as `user`. Revoking it deletes the row."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    # SHA-256 of the secret.
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    used = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name


class SetupLink(models.Model):
    """The single-use link that creates the first site admin. Using it deletes the row."""

    token = models.CharField(max_length=64, default=generate_token, unique=True)

    def __str__(self) -> str:
        return "setup link"
