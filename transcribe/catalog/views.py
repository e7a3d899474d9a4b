"""The pages on which an admin defines a collection's fields."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from transcribe.accounts.models import Role
from transcribe.catalog.forms import FieldForm
from transcribe.catalog.models import Field
from transcribe.catalog.services.fields import delete_field, save_field
from transcribe.core.exceptions import ServiceError, translate_message
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import get_post_data
from transcribe.corpus.permissions import get_authorized_collection

EXAMPLE_VALUE_COUNT = 3


@redirect_if_login_required
def list_fields(request: HttpRequest, slug: str) -> HttpResponse:
    """List the fields, with a form that adds one."""
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    form = FieldForm(Field(collection=collection), get_post_data(request))
    if _save_form(request, form):
        return redirect("catalog_fields", slug)
    fields = collection.catalog_fields.annotate(value_count=Count("values"))
    context = {"collection": collection, "fields": fields.order_by("position", "pk"), "form": form}
    return render(request, "catalog/field_list.html", context)


@redirect_if_login_required
def edit_field(request: HttpRequest, slug: str, field_id: int) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    field = get_object_or_404(collection.catalog_fields, pk=field_id)
    # Read first, because validation modifies `field` even when it fails.
    label = str(field)
    form = FieldForm(field, get_post_data(request))
    if _save_form(request, form):
        return redirect("catalog_fields", slug)
    context = {
        "collection": collection,
        "field_id": field_id,
        "label": label,
        "form": form,
        "value_count": field.values.count(),
        "example_values": field.values.order_by("pk")[:EXAMPLE_VALUE_COUNT],
    }
    return render(request, "catalog/field_form.html", context)


@require_POST
@redirect_if_login_required
def remove_field(request: HttpRequest, slug: str, field_id: int) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    delete_field(get_object_or_404(collection.catalog_fields, pk=field_id))
    messages.success(request, _("The field was deleted."))
    return redirect("catalog_fields", slug)


def _save_form(request: HttpRequest, form: FieldForm) -> bool:
    """Save a valid form and return True. Add a service error to the form's errors."""
    if not form.is_valid():
        return False
    try:
        save_field(form.instance)
    except ServiceError as error:
        form.add_error("label", translate_message(error))
        return False
    messages.success(request, _("Saved."))
    return True
