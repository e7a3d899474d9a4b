"""The page that previews and confirms an overwrite."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from scoring.diff import find_matches
from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.core.exceptions import translate_message
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors
from transcribe.corpus.permissions import get_authorized_recording
from transcribe.imports.overwrite.preview import PreviewRow, confirm_preview
from transcribe.imports.overwrite.uploads import preview_upload

# The words of each line, with whether the other version lacks the word.
MarkedLines = list[list[tuple[str, bool]]]


@require_http_methods(["GET", "HEAD", "POST"])
@redirect_if_login_required
def overwrite_transcript(request: HttpRequest, pk: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk, Role.ADMIN)
    context: dict[str, Any] = {"recording": recording}
    with flash_service_errors(request):
        if "token" in request.POST:
            confirm_preview(recording, request.POST["token"], get_current_user(request))
            return redirect("recording_export", pk)
        if request.method == "POST":
            preview = preview_upload(request, recording)
            context |= {
                "preview": preview,
                "report": " ".join(map(translate_message, preview.messages)),
                "rows": [(row, *_mark_differences(row)) for row in preview.rows],
            }
    return render(request, "imports/overwrite.html", context)


def _mark_differences(row: PreviewRow) -> tuple[MarkedLines, MarkedLines]:
    matches = find_matches(" ".join(row.old_lines).split(), " ".join(row.new_lines).split())
    return (
        list(_mark_lines(row.old_lines, {old_index for old_index, _ in matches})),
        list(_mark_lines(row.new_lines, {new_index for _, new_index in matches})),
    )


def _mark_lines(lines: Sequence[str], matched: set[int]) -> Iterator[list[tuple[str, bool]]]:
    offset = 0
    for words in map(str.split, lines):
        yield [(word, index not in matched) for index, word in enumerate(words, offset)]
        offset += len(words)
