"""Pages that create, withdraw and accept invitations."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Invitation, Role
from transcribe.accounts.permissions import require_account
from transcribe.accounts.views.errors import render_expired_link
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import build_public_url, flash_service_errors, get_page, get_post_data
from transcribe.corpus.permissions import get_authorized_collection
from transcribe.members.forms import InvitationForm
from transcribe.members.selectors import find_accepted_invitation, get_valid_invitations
from transcribe.members.services.invitations import accept_invitation, send_invitation


@never_cache
@redirect_if_login_required
def manage_invitations(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    new_invitation = Invitation(
        collection=collection, sender=require_account(request), role=Role.VOLUNTEER
    )
    form = InvitationForm(get_post_data(request), instance=new_invitation)
    if form.is_valid():
        _send_and_flash_result(request, form.save())
        return redirect("invite", slug)
    page = get_page(request, get_valid_invitations().filter(collection=collection).order_by("-pk"))
    context = {
        "collection": collection,
        "form": form,
        "page": page,
        "rows": [
            (invitation, build_public_url(request, invitation.get_absolute_url()))
            for invitation in page
        ],
    }
    return render(request, "members/invitation_list.html", context)


def _send_and_flash_result(request: HttpRequest, invitation: Invitation) -> None:
    url = build_public_url(request, invitation.get_absolute_url())
    if not invitation.email and invitation.max_uses > 1:
        messages.success(request, _("The new link is first in the list. Send it to your group."))
    elif not invitation.email:
        messages.success(request, _("The new link is first in the list. Send it to one person."))
    elif send_invitation(invitation, url):
        messages.success(request, _("The link was mailed to %(to)s.") % {"to": invitation.email})
    else:
        messages.warning(request, _("The mail could not be sent. Send the link below yourself."))


@require_POST
@redirect_if_login_required
def withdraw_invitation(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    get_authorized_collection(request, slug, Role.ADMIN).invitations.filter(pk=pk).delete()
    messages.success(request, _("That link no longer works."))
    return redirect("invite", slug)


@never_cache
@redirect_if_login_required
def join_collection(request: HttpRequest, token: str) -> HttpResponse:
    if accepted_invitation := find_accepted_invitation(token, get_current_user(request)):
        return redirect(accepted_invitation.collection)
    invitation = get_valid_invitations().filter(token=token).first()
    if invitation is None:
        return render_expired_link(request)
    if request.method != "POST":
        return render(request, "members/accept_invitation.html", {"invitation": invitation})
    with flash_service_errors(request):
        accept_invitation(invitation, require_account(request))
        messages.success(request, _("Welcome. Choose a recording, and listen."))
        return redirect(invitation.collection)
    return redirect("library")
