"""The dictionary's pages, for reviewers."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from transcribe.accounts.current_user import get_or_create_current_user
from transcribe.accounts.models import Role
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import get_page, get_post_data, redirect_with_query
from transcribe.corpus.permissions import get_authorized_collection
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.dictionary import services
from transcribe.dictionary.downloads import FileFormat, build_dictionary_download
from transcribe.dictionary.forms import DictionaryFileForm, EntryForm, LetterTableForm
from transcribe.dictionary.letter_table_services import save_letter_table
from transcribe.dictionary.selectors.entries import build_entry_summaries, filter_entries
from transcribe.dictionary.selectors.letter_tables import describe_alphabet, get_letter_table_status
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon


@require_safe
@redirect_if_login_required
def list_entries(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    entries = filter_entries(collection, request.GET.get("q", ""), request.GET.get("show", ""))
    page = get_page(request, entries)
    summaries = build_entry_summaries(collection, list(page))
    context = {"collection": collection, "page": page, "summaries": summaries}
    return render(request, "dictionary/entry_list.html", context)


@redirect_if_login_required
def edit_entry(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    """Add an entry or, with `pk`, replace that entry."""
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    entry = get_object_or_404(collection.entries, pk=pk) if pk else None
    initial = {"word": entry.wordform} if entry else None
    form = EntryForm(get_shared_lexicon(collection), request.POST or None, initial=initial)
    if not form.is_valid():
        context = {"collection": collection, "entry": entry, "form": form}
        return render(request, "dictionary/entry_form.html", context)
    reviewer = get_or_create_current_user(request)
    if entry:
        entry = services.replace_entry(entry, form.lexicon_entry, reviewer)
    else:
        entry = services.add_entry(collection, form.lexicon_entry, reviewer)
    respelling = load_collection_language(collection).format_respelling(form.lexicon_entry.phones)
    message = _("“%(word)s” may now be pronounced “%(sounds)s”.")
    messages.success(request, message % {"word": entry.wordform, "sounds": respelling})
    return redirect("dictionary", slug)


@require_POST
@redirect_if_login_required
def confirm_entry(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    entry = get_object_or_404(collection.entries, pk=pk)
    services.confirm_entry(entry, get_or_create_current_user(request))
    return redirect_with_query(request, "dictionary", slug)


@require_POST
@redirect_if_login_required
def retire_entry(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    services.retire_entry(get_object_or_404(collection.entries, pk=pk))
    return redirect_with_query(request, "dictionary", slug)


@redirect_if_login_required
def import_dictionary(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    form = DictionaryFileForm(collection, get_post_data(request), request.FILES or None)
    if not form.is_valid():
        context = {"collection": collection, "form": form}
        return render(request, "dictionary/import_form.html", context)
    reviewer = get_or_create_current_user(request)
    added_count = services.import_entries(collection, form.lexicon_entries, reviewer)
    message = _("New entries: %(added)d. Lines left out: %(bad)d.")
    messages.success(request, message % {"added": added_count, "bad": form.invalid_line_count})
    return redirect("dictionary", slug)


@require_safe
@redirect_if_login_required
def export_dictionary(request: HttpRequest, slug: str, style: FileFormat) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    return build_dictionary_download(collection, style)


@redirect_if_login_required
def edit_letter_table(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    if not collection.letters:
        messages.error(request, _("This collection's language has no letter table of its own."))
        return redirect("settings", slug)
    status = get_letter_table_status(collection)
    form = LetterTableForm(get_post_data(request), initial={"letters": status.versions[0].letters})
    if not form.is_valid():
        alphabet = describe_alphabet(load_collection_language(collection))
        context = {"collection": collection, "form": form, "status": status, "alphabet": alphabet}
        return render(request, "dictionary/letter_table.html", context)
    save_letter_table(collection, form.cleaned_data["letters"], get_or_create_current_user(request))
    messages.success(request, _("Saved."))
    return redirect("letter_table", slug)
