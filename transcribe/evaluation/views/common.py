"""Helpers that the evaluation views share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.core.exceptions import ServiceError, translate_message
from transcribe.core.pages import redirect_with_query
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.permissions import get_authorized_collection
from transcribe.corpus.selectors.roles import get_effective_role
from transcribe.evaluation.leaderboard.board import Leaderboard, get_leaderboard_or_404
from transcribe.evaluation.models import TestSet
from transcribe.evaluation.selectors.profiles import get_profile_choices

type View = Callable[..., HttpResponseBase]


def get_authorized_test_set(
    request: HttpRequest, slug: str, pk: int, required_role: Role = Role.REVIEWER
) -> TestSet:
    collection = get_authorized_collection(request, slug, required_role)
    return get_object_or_404(collection.test_sets, pk=pk)


def is_collection_admin(request: HttpRequest, collection: Collection) -> bool:
    return get_effective_role(collection, get_current_user(request)) >= Role.ADMIN


def with_leaderboard(view: View) -> View:
    """Pass `view` the leaderboard that the URL selects, instead of `slug` and `pk`.

    It requires the reviewer role. The leaderboard's scores are released when `view` returns, which
    is before a `TemplateResponse` is rendered.
    """

    @wraps(view)
    def call_view(request: HttpRequest, slug: str, pk: int, **kwargs: Any) -> HttpResponseBase:
        leaderboard = get_leaderboard_or_404(
            get_authorized_test_set(request, slug, pk),
            request.GET.get("version"),
            request.GET.get("profile"),
        )
        try:
            return view(request, leaderboard, **kwargs)
        finally:
            leaderboard.release_scores()

    return call_view


def build_leaderboard_response(
    request: HttpRequest, leaderboard: Leaderboard, template_name: str, context: dict[str, Any]
) -> TemplateResponse:
    """Return an unrendered page with `context` and the variables of every leaderboard page."""
    shared_context = {
        "collection": leaderboard.collection,
        "test_set": leaderboard.test_set,
        "leaderboard": leaderboard,
        "versions": leaderboard.test_set.versions.all(),
        "profile_choices": get_profile_choices(leaderboard.collection),
        "is_admin": is_collection_admin(request, leaderboard.collection),
    }
    return TemplateResponse(request, template_name, shared_context | context)


def redirect_to_test_set(
    request: HttpRequest, test_set: TestSet, url_name: str = "test_set"
) -> HttpResponse:
    """Redirect to a page of `test_set`, preserving the query string."""
    return redirect_with_query(request, url_name, test_set.collection.slug, test_set.pk)


def bind_upload_form(request: HttpRequest, form_class: type[forms.Form]) -> forms.Form:
    return form_class(request.POST, request.FILES) if request.method == "POST" else form_class()


@contextmanager
def add_service_errors(form: forms.Form, field_name: str | None = None) -> Iterator[None]:
    """Turn a `ServiceError` into an error of `form`, which is then shown again with its input."""
    try:
        yield
    except ServiceError as error:
        form.add_error(field_name, translate_message(error))
