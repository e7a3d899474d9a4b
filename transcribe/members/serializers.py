from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.accounts.forms import PasswordConfirmationForm
from transcribe.accounts.models import INVITATION_LIFETIME_DAYS, Invitation, Role
from transcribe.accounts.serializers import PersonSerializer, RoleField
from transcribe.core.api.serializers import ReadOnlyModelSerializer, build_form_serializer
from transcribe.core.pages import build_public_url
from transcribe.corpus.models.recording import Bookmark
from transcribe.members.forms import (
    MAX_INVITATION_LIFETIME_DAYS,
    MAX_INVITATION_USE_COUNT,
    InvitationForm,
)
from transcribe.team.selectors.progress import RECENT_DAY_COUNT


class LastChangeSerializer(serializers.Serializer[Any]):
    recording = serializers.IntegerField(source="recording_id")
    created = serializers.DateTimeField()


# Serializes a user who has been passed to `annotate_activity`.
class MemberSerializer(PersonSerializer):
    guest = serializers.BooleanField(source="is_guest")
    role = RoleField()
    blocked = serializers.BooleanField()
    checked_seconds = serializers.FloatField(
        source="activity.checked_seconds",
        help_text="Of the current text that they typed or confirmed, except flagged words.",
    )
    recent_seconds = serializers.FloatField(
        source="activity.recent_seconds",
        help_text=f"The part of `checked_seconds` from the last {RECENT_DAY_COUNT} days.",
    )
    last_change = LastChangeSerializer(source="activity.last_change", allow_null=True)


class AccountSerializer(PersonSerializer):
    site_admin = serializers.BooleanField(source="is_superuser")
    joined = serializers.DateTimeField(source="date_joined")


class NameFilterSerializer(serializers.Serializer[Any]):
    q = serializers.CharField(default="", allow_blank=True, help_text="A part of the name.")


class NewRoleSerializer(serializers.Serializer[Any]):
    role = RoleField(help_text="`none` takes them out of the collection.")


class LinkSerializer(serializers.Serializer[Any]):
    link = serializers.CharField()


@extend_schema_serializer(component_name="LeftOff")
class BookmarkSerializer(ReadOnlyModelSerializer):
    class Meta:
        model = Bookmark
        fields = ["recording", "position", "updated"]


# Serializes a mapping with the keys `user` and `bookmarks`.
@extend_schema_serializer(component_name="Me")
class ProfileSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="user.pk")
    name = serializers.CharField(source="user")
    site_admin = serializers.BooleanField(source="user.is_superuser")
    joined = serializers.DateTimeField(source="user.date_joined")
    left_off = BookmarkSerializer(
        source="bookmarks", many=True, help_text="The last few that you have not heard to the end."
    )


PasswordConfirmationSerializer = build_form_serializer(PasswordConfirmationForm, "OwnPassword")


@extend_schema_serializer(component_name="ListedInvitation")
class InvitationSerializer(ReadOnlyModelSerializer):
    role = RoleField(Role.LISTENER)
    email = serializers.CharField()
    link = serializers.SerializerMethodField()

    class Meta:
        model = Invitation
        fields = ["id", "role", "email", "expires", "max_uses", "use_count", "token", "link"]

    def get_link(self, invitation: Invitation) -> str:
        return build_public_url(self.context["request"], invitation.get_absolute_url())


@extend_schema_serializer(component_name="MadeInvitation")
class CreatedInvitationSerializer(InvitationSerializer):
    mailed = serializers.SerializerMethodField(help_text="If not, send the link yourself.")

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "mailed"]

    def get_mailed(self, invitation: Invitation) -> bool:
        return bool(self.context["is_mailed"])


@extend_schema_serializer(component_name="Offer")
class AcceptedInvitationSerializer(serializers.Serializer[Any]):
    collection = serializers.CharField(source="collection.slug")
    role = RoleField(Role.LISTENER)


NewInvitationSerializer = build_form_serializer(
    InvitationForm,
    "NewInvitation",
    role=RoleField(Role.LISTENER),
    max_uses=serializers.IntegerField(
        default=1, min_value=1, max_value=MAX_INVITATION_USE_COUNT, help_text="How many may join."
    ),
    days=serializers.IntegerField(
        default=INVITATION_LIFETIME_DAYS,
        min_value=1,
        max_value=MAX_INVITATION_LIFETIME_DAYS,
        help_text="Until it expires.",
    ),
)
