"""The data with which the editor opens a recording. Its page embeds it, and the API serves it."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from lexicon.g2p.czech.language import Czech
from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.corpus.blocks import get_block_reason
from transcribe.corpus.download_permissions import can_download_originals
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.permissions import get_edit_denial_reason, get_request_access
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.corrections.selectors.transcript_delta import get_recording_progress
from transcribe.dictionary.selectors.letter_tables import describe_alphabet


def build_editor_data(request: HttpRequest, recording: Recording) -> dict[str, Any]:
    """Return the data that `EditorRecordingSerializer` documents."""
    user = get_current_user(request)
    role, is_member = get_request_access(request, recording.collection)
    denial_reason = get_edit_denial_reason(recording, role)
    if role < Role.VOLUNTEER and not request.user.is_authenticated:
        denial_reason = _("Log in to correct this recording.")
    denial_reason = get_block_reason(request, recording.collection) or denial_reason
    language = load_collection_language(recording.collection)
    bookmark = recording.bookmarks.filter(user=user).first() if user else None
    return {
        "id": recording.pk,
        "title": recording.title,
        "duration": recording.duration,
        "collection": recording.collection.slug,
        "language": recording.collection.language,
        "respells_in_letters": isinstance(language, Czech),
        "alphabet": describe_alphabet(language),
        "locked": recording.locked,
        "user": {"id": user.pk, "name": str(user)} if user and not user.is_guest else None,
        "can_edit": not denial_reason,
        "can_review": role >= Role.REVIEWER,
        "is_member": is_member,
        "cannot_edit": denial_reason,
        "position": bookmark.position if bookmark else 0,
        "urls": _build_urls(request, recording),
        **get_recording_progress(recording, user),
    }


def _build_urls(request: HttpRequest, recording: Recording) -> dict[str, str]:
    args = [recording.pk]
    is_member = get_request_access(request, recording.collection).is_member
    can_download = can_download_originals(request, recording.collection)
    return {
        "download": reverse("download", args=args) if can_download else "",
        "clip": reverse("clip", args=args),
        "history": reverse("history", args=args) if is_member else "",
        "export": reverse("recording_export", args=args),
        "audio": reverse("audio", args=args) if recording.playback else "",
        "peaks": reverse("peaks", args=args) if recording.playback else "",
        "login": reverse("account_login", query={"next": recording.get_absolute_url()}),
    }
