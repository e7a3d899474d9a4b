"""The dictionary export, which both the page and the API serve."""

from dataclasses import replace
from typing import Literal

from django.http import HttpResponse

from lexicon import dictionary_files
from transcribe.core.downloads import set_attachment_filename
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.dictionary.models import Entry
from transcribe.dictionary.selectors.lexicons import load_lexicon_entries

type FileFormat = Literal["mfa", "cmudict"]


def build_dictionary_download(collection: Collection, file_format: FileFormat) -> HttpResponse:
    entries = collection.entries.filter(state=Entry.State.SHARED)
    lexicon_entries = load_lexicon_entries(entries, order_by="wordform")
    language = load_collection_language(collection)
    if collection.letters:
        # An entry may have phones of an earlier letter table.
        lexicon_entries = [
            replace(entry, phones=language.map_to_inventory(entry.phones))
            for entry in lexicon_entries
        ]
    text = dictionary_files.write(lexicon_entries, language, file_format)
    response = HttpResponse(text, "text/plain; charset=utf-8")
    return set_attachment_filename(response, f"{collection.slug}.{file_format}.dict")
