"""Pages that list, create and configure collections."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role, User
from transcribe.accounts.permissions import require_site_admin
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import get_page, get_post_data
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.permissions import get_authorized_collection
from transcribe.corpus.selectors.roles import get_visible_collections
from transcribe.library.forms.collections import CollectionForm
from transcribe.library.selectors import annotate_collection_totals, get_unfinished_bookmarks


@require_safe
def list_collections(request: HttpRequest) -> HttpResponse:
    user = get_current_user(request)
    collections = get_visible_collections(user)
    context = {
        "page": get_page(request, annotate_collection_totals(collections, user)),
        "bookmarks": get_unfinished_bookmarks(user, collections),
        "has_site_admin": User.objects.filter(is_superuser=True).exists(),
    }
    return render(request, "library/collection_list.html", context)


@redirect_if_login_required
def create_collection(request: HttpRequest) -> HttpResponse:
    admin = require_site_admin(request)
    form = CollectionForm(Collection(), get_post_data(request))
    if not form.is_valid():
        return render(request, "library/collection_create.html", {"form": form})
    return redirect(form.create_collection(admin))


@redirect_if_login_required
def edit_settings(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    # The form gets its own instance, because validation modifies it even when it fails.
    form = CollectionForm(Collection.objects.get(pk=collection.pk), get_post_data(request))
    if not form.is_valid():
        context = {"collection": collection, "form": form}
        return render(request, "library/collection_settings.html", context)
    form.save_settings()
    messages.success(request, _("Saved."))
    return redirect("settings", slug)
