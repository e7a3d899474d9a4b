"""The JSON export of a user's personal data."""

import json
from collections.abc import Iterator
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F
from django.http import HttpRequest, HttpResponseBase

from transcribe.accounts.models import Invitation, User
from transcribe.chapters.selectors import get_user_chapter_revisions
from transcribe.comments.selectors import get_user_comments
from transcribe.core.downloads import build_download_response
from transcribe.corpus.models.recording import Recording
from transcribe.drafts.selectors import get_readable_drafts
from transcribe.evaluation.models import StoredProfile, Submission
from transcribe.team.models import Claim
from transcribe.tiers.selectors.annotations import get_user_revisions

ACCOUNT_FIELDS = ("id", "username", "email", "date_joined", "last_login", "is_superuser")
EDIT_FIELDS = (
    "id",
    "recording",
    "start",
    "end",
    "old_text",
    "text",
    "sounds_like",
    "state",
    "created",
)


def build_data_export_response(request: HttpRequest, user: User) -> HttpResponseBase:
    return build_download_response(
        request, iter_data_export_chunks(user), f"doslova-{user.username}.json", "application/json"
    )


def iter_data_export_chunks(user: User) -> Iterator[bytes]:
    """Yield one JSON object in chunks, with one line per row."""
    collection_name = {"in_collection": F("collection__name")}
    sections: dict[str, Any] = {
        "roles": user.memberships.values("role", "blocked", **collection_name),
        "edits": user.edits.values(*EDIT_FIELDS),
        "drafts": get_readable_drafts(user).values("recording", "text", "updated"),
        "changes": user.changes.values("recording", "revision", "kind", "created"),
        "annotations": get_user_revisions(user).values(
            "text",
            "created",
            recording=F("annotation__tier__recording"),
            tier=F("annotation__tier__name"),
        ),
        "comments": get_user_comments(user).values("recording", "start", "end", "text", "created"),
        "chapters": get_user_chapter_revisions(user).values(
            "start", "title", "synopsis", "is_removed", "created", recording=F("chapter__recording")
        ),
        "claims": user.claims.values("recording", "created"),
        "assignments_made": Claim.objects.filter(assigned_by=user).values("recording", "created"),
        "statuses_set": Recording.objects.filter(status_changed_by=user).values(
            "status", "status_changed", recording=F("pk")
        ),
        "pronunciations": user.entries.values(
            "wordform", "phones", "state", "created", **collection_name
        ),
        "bookmarks": user.bookmarks.values("recording", "position", "updated"),
        "tokens": user.tokens.values("name", "created", "used"),
        "invitations": Invitation.objects.filter(sender=user).values(
            "role", "expires", "max_uses", "use_count", **collection_name
        ),
        "accepted_invitations": user.accepted_invitations.values("role", **collection_name),
        "systems": Submission.objects.filter(author=user).values("system", "test_set", "created"),
        "profiles": StoredProfile.objects.filter(author=user).values("name", "text", "created"),
    }
    account = {name: getattr(user, name) for name in ACCOUNT_FIELDS}
    yield f'{{"account": {_dump_json(account)}'.encode()
    for name, rows in sections.items():
        lines = ",".join(f"\n  {_dump_json(row)}" for row in rows.order_by("pk"))
        yield f',\n"{name}": [{lines}]'.encode()
    yield b"}\n"


def _dump_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, cls=DjangoJSONEncoder)
