"""Pages that show and edit a collection's transcription guide."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import get_post_data
from transcribe.corpus.permissions import get_authorized_collection
from transcribe.corpus.selectors.roles import get_effective_role
from transcribe.library.forms.guides import GuideForm


@require_safe
@redirect_if_login_required
def show_guide(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the version that the `version` parameter names, or the newest."""
    collection = get_authorized_collection(request, slug)
    paginator = Paginator(collection.guides.order_by("pk"), per_page=1)
    context = {
        "collection": collection,
        "version": paginator.get_page(request.GET.get("version", paginator.num_pages)),
        "is_admin": get_effective_role(collection, get_current_user(request)) >= Role.ADMIN,
    }
    return render(request, "library/guide.html", context)


@redirect_if_login_required
def edit_guide(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    form = GuideForm(collection, get_post_data(request))
    if not form.is_valid():
        return render(request, "library/guide_edit.html", {"collection": collection, "form": form})
    form.save_version()
    messages.success(request, _("Saved."))
    return redirect("guide", slug)
