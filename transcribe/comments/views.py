"""The comment pages. They work without JavaScript."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from transcribe.accounts.models import Role
from transcribe.chapters.selectors import get_pending_chapters
from transcribe.comments.forms import CommentForm, PassageForm, ReplyForm, TimedCommentForm
from transcribe.comments.models import Comment
from transcribe.comments.permissions import (
    Viewer,
    get_authorized_comment,
    get_comment_denial_reason,
    get_deletable_comment,
    get_or_create_comment_author,
    get_viewer,
)
from transcribe.comments.selectors import (
    build_quote,
    find_passage_at,
    get_collection_threads,
    get_readable_threads,
)
from transcribe.comments.services import (
    create_comment,
    create_reply,
    delete_comments,
    set_thread_resolved,
)
from transcribe.core.exceptions import ServiceError, translate_message
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import PAGE_SIZE, get_page, get_post_data
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.permissions import get_authorized_collection, get_authorized_recording


@require_http_methods(["GET", "HEAD", "POST"])
@redirect_if_login_required
def manage_recording_comments(request: HttpRequest, pk: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk)
    passage_form = PassageForm(request.GET)
    passage = passage_form.cleaned_data if passage_form.is_valid() else None
    form = (CommentForm if passage else TimedCommentForm)(get_post_data(request))
    block_reason = _check_block(request, recording.collection)
    if form.is_valid():
        fields = form.cleaned_data
        time_range = passage or find_passage_at(recording, fields["time"])._asdict()
        author = get_or_create_comment_author(request, recording.collection)
        try:
            thread = create_comment(
                recording, author, fields["text"], key=fields["key"], **time_range
            )
        except ServiceError as error:
            form.add_error(None, translate_message(error))
        else:
            messages.success(request, _("Thank you. A reviewer will read your comment."))
            return redirect("comment", thread.pk)
    viewer = get_viewer(request, recording.collection)
    page = get_page(request, get_readable_threads(recording, viewer.user))
    context = {
        "recording": recording,
        "form": form,
        "block_reason": block_reason,
        "passage": passage,
        "quote": build_quote(recording, **passage) if passage else "",
        "page": page,
        **_build_thread_context(page, viewer),
    }
    return render(request, "comments/recording_comments.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@redirect_if_login_required
def manage_thread(request: HttpRequest, pk: int) -> HttpResponse:
    comment = get_authorized_comment(request, pk)
    thread, recording = comment.thread, comment.recording
    form = ReplyForm(get_post_data(request))
    block_reason = _check_block(request, recording.collection)
    if form.is_valid():
        author = get_or_create_comment_author(request, recording.collection)
        try:
            create_reply(thread, author, **form.cleaned_data)
        except ServiceError as error:
            form.add_error(None, translate_message(error))
        else:
            messages.success(request, _("Your reply is saved."))
            return redirect("comment", thread.pk)
    context = {
        "recording": recording,
        "form": form,
        "block_reason": block_reason,
        "is_thread_page": True,
        **_build_thread_context([thread], get_viewer(request, recording.collection)),
    }
    return render(request, "comments/thread.html", context)


@require_safe
@redirect_if_login_required
def show_collection_comments(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    is_resolved = "resolved" in request.GET
    page = get_page(request, get_collection_threads(collection, is_resolved))
    context = {
        "collection": collection,
        "is_resolved": is_resolved,
        "chapters": get_pending_chapters(collection).select_related("recording")[:PAGE_SIZE],
        "page": page,
        **_build_thread_context(page, get_viewer(request, collection)),
    }
    return render(request, "comments/collection_comments.html", context)


@require_POST
@redirect_if_login_required
def set_resolved(request: HttpRequest, pk: int, is_resolved: bool) -> HttpResponse:
    thread = get_authorized_comment(request, pk, Role.REVIEWER).thread
    set_thread_resolved(thread, is_resolved)
    message = _("The comment is resolved.") if is_resolved else _("The comment is open again.")
    messages.success(request, message)
    return _redirect_to_next(request, reverse("comment", args=[thread.pk]))


@require_POST
@redirect_if_login_required
def delete_comment(request: HttpRequest, pk: int) -> HttpResponse:
    comment = get_deletable_comment(request, pk)
    delete_comments(Comment.objects.filter(pk=comment.pk))
    messages.success(request, _("The comment is deleted."))
    return _redirect_to_next(request, reverse("recording_comments", args=[comment.recording_id]))


def _check_block(request: HttpRequest, collection: Collection) -> str:
    """Return why the user may not write, or "". For a POST, raise that reason instead."""
    reason = get_comment_denial_reason(request, collection)
    if reason and request.method == "POST":
        raise PermissionDenied(reason)
    return reason


def _redirect_to_next(request: HttpRequest, default_url: str) -> HttpResponse:
    next_url = request.POST.get("next", "")
    is_local = next_url.startswith("/") and url_has_allowed_host_and_scheme(next_url, None)
    return redirect(next_url if is_local else default_url)


def _build_thread_context(threads: Iterable[Comment], viewer: Viewer) -> dict[str, Any]:
    """Return the context for comments/thread_list.html."""
    rows = [
        (
            thread,
            build_quote(thread.recording, thread.start, thread.end),
            [
                (comment, viewer.format_author(comment), viewer.can_delete(comment))
                for comment in (thread, *thread.replies.all())
            ],
        )
        for thread in threads
    ]
    return {"rows": rows, "viewer": viewer}
