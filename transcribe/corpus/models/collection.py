from django.conf import settings
from django.core.validators import MaxValueValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from transcribe.accounts.models import Role


class Visibility(models.TextChoices):
    PRIVATE = "private", _("Private: members only")
    LISTEN = "listen", _("Anyone may listen; members correct")
    ACCOUNTS = "accounts", _("Anyone may listen; anyone with an account may correct")
    ANYONE = "anyone", _("Anyone may listen and correct; edits without an account are flagged")


class Strictness(models.TextChoices):
    LENIENT = "lenient", _("Lenient")
    NORMAL = "normal", _("Normal")
    STRICT = "strict", _("Strict")


class Collection(models.Model):
    name = models.CharField(_("name"), max_length=200, unique=True)
    slug = models.SlugField(max_length=220, unique=True, allow_unicode=True)
    description = models.TextField(_("description"), blank=True)
    language = models.CharField(_("language"), max_length=35)
    # For a language that eSpeak does not support: its letter table, and a related language's code.
    letters = models.TextField(_("letter table"), blank=True)
    like = models.CharField(_("related language"), max_length=35, blank=True)
    # Codes of the other languages that the speakers switch to.
    mixed = models.JSONField(default=list, blank=True)
    visibility = models.CharField(
        _("visibility"), max_length=10, choices=Visibility, default=Visibility.PRIVATE
    )
    # Whether users without a membership may download original files, and the whole collection.
    allows_public_originals = models.BooleanField(default=False)
    allows_public_bulk_downloads = models.BooleanField(default=False)
    # Origins, such as "https://archive.example", that may frame the reading page and get CORS.
    embed_origins = models.JSONField(default=list, blank=True)
    # Empty for the site's default.
    draft_model = models.CharField(_("draft model"), max_length=200, blank=True)
    rights = models.TextField(_("rights"), blank=True)
    strictness = models.CharField(
        _("strictness"), max_length=10, choices=Strictness, default=Strictness.NORMAL
    )
    retrain_minutes = models.PositiveSmallIntegerField(
        _("retrain by itself after so many new manual minutes"),
        default=0,
        validators=[MaxValueValidator(30_000)],
        help_text=_("With 0 it never starts by itself."),
    )
    # Incremented when the shared pronunciations change, to invalidate the workers' lexicon caches.
    dictionary_version = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("collection", args=[self.slug])

    @property
    def guide(self) -> Guide | None:
        """The current version of the transcription guide."""
        return self.guides.order_by("pk").last()


class Guide(models.Model):
    """One version of a collection's transcription guide. The newest version applies."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="guides")
    text = models.TextField(blank=True)
    # Space-separated filler words that a transcript may omit.
    fillers = models.CharField(max_length=500, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"guide {self.pk}"


class Membership(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)
    # A blocked user has read-only access, regardless of `role`.
    blocked = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "user"], name="one_role")]

    def __str__(self) -> str:
        return f"{self.user} in {self.collection}"
