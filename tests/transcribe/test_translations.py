"""The catalogs translate every message in the code. `make messages` updates them."""

import re
from collections import Counter

import pytest
from babel.messages import Catalog
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import translation

from deploy.messages import SOURCES, extract_catalog, list_catalog_paths, read_catalog
from timedtext.exceptions import FormatError, Message
from transcribe.core.exceptions import translate_message
from transcribe.jobs.models import Job, build_message_fields

# Placeholders, tags and stray percent signs.
INVARIANT_PARTS = re.compile(r"%(?:\(\w+\))?[.\d]*[sd%]|</?\w+>|%")
CZECH_HEADERS = {"Accept-Language": "cs"}


def find_catalog_errors(catalog, expected):
    for source in filter(lambda message: message.id, expected):
        message = catalog.get(source.id, source.context)
        english = source.id[-1] if source.pluralizable else source.id
        if message is None or message.id != source.id:
            yield f"missing: {english}"
            continue
        forms = message.string if message.pluralizable else [message.string]
        parts = Counter(INVARIANT_PARTS.findall(english))
        if not all(forms) or (message.pluralizable and len(forms) != catalog.num_plurals):
            yield f"untranslated: {english}"
        elif message.fuzzy:
            yield f"fuzzy: {english}"
        elif any(Counter(INVARIANT_PARTS.findall(form)) != parts for form in forms):
            yield f"other placeholders: {english}"


@pytest.mark.parametrize(
    "path", list_catalog_paths(), ids=lambda path: f"{path.parts[-3]}-{path.stem}"
)
def test_every_string_is_translated_with_its_placeholders(path):
    catalog = read_catalog(path)
    assert "\n".join(find_catalog_errors(catalog, extract_catalog(path.stem))) == ""
    assert not catalog.fuzzy


def test_every_configured_language_has_every_catalog():
    expected = {(code, domain) for code, _ in settings.LANGUAGES[1:] for domain in SOURCES}
    assert {(path.parts[-3], path.stem) for path in list_catalog_paths()} == expected


def test_each_kind_of_catalog_error_is_detected():
    expected, czech = Catalog(), Catalog("cs")
    for text in ("Lost", "Empty", "Guessed", "Hi %(name)s", "Good %(n)d", ("%d cat", "%d cats")):
        expected.add(text)
    czech.add("Empty", "")
    czech.add("Guessed", "Odhad", flags=["fuzzy"])
    czech.add("Hi %(name)s", "Ahoj %(jmeno)s")
    czech.add("Good %(n)d", "%(n)d dobře")
    czech.add(("%d cat", "%d cats"), ("%d kočka", "%d kočky"))
    assert list(find_catalog_errors(czech, expected)) == [
        "missing: Lost",
        "untranslated: Empty",
        "fuzzy: Guessed",
        "other placeholders: Hi %(name)s",
        "untranslated: %d cats",
    ]


def test_strings_are_extracted_from_every_kind_of_source():
    server, browser = extract_catalog("django"), extract_catalog("djangojs")
    for text in ("Saved.", "Your password", "Skip to the content", "Bass", "The file is empty."):
        assert text in server
    assert server.get("Undo", "button")
    assert server.get("%(number)s recording").pluralizable
    # The second is inside a template literal.
    assert "Sentence is right" in browser and "Not saved at %(time)s." in browser


def test_nested_message_is_translated_to_the_active_language():
    inner_error = FormatError("the duration is negative.")
    error = FormatError("Line %(line_number)s: %(cause)s", line_number=12, cause=inner_error)
    message = Message.join(
        ["a (1).vtt:", error, Message("Unheard of."), Message("The file is empty.")]
    )
    english = "a (1).vtt: Line 12: the duration is negative. Unheard of. The file is empty."
    assert translate_message(message) == english
    with translation.override("cs"):
        czech = "a (1).vtt: Řádek 12: délka je záporná. Unheard of. Soubor je prázdný."
        assert translate_message(message) == czech


def test_error_classes_and_message_are_extraction_keywords():
    catalog = extract_catalog("django")
    assert "Line %(line_number)s: the cue ends before it starts." in catalog
    assert "Read as %(encoding)s." in catalog
    assert "%(path)s: %(cause)s" not in catalog


def test_job_message_is_stored_in_english_and_translated_by_id():
    job = Job(**build_message_fields(Message("Read as %(encoding)s.", encoding="utf-8")))
    assert job.message == "Read as utf-8."
    with translation.override("cs"):
        assert job.status == "Přečteno v\xa0kódování utf-8."


def test_job_message_data_is_ignored_if_the_english_column_differs():
    job = Job(**build_message_fields(Message("Read as %(encoding)s.", encoding="utf-8")))
    job.message = "100% of 3 recordings"
    with translation.override("cs"):
        assert job.status == "100% of 3 recordings"


def test_library_and_job_errors_are_shown_in_czech(owner_client, collection):
    collection_url = collection.get_absolute_url()
    for url in (f"{collection_url}recordings/", f"/api/collections/{collection.slug}/recordings/"):
        files = {"files": SimpleUploadedFile("tape.mp3", b"no sound")}
        response = owner_client.post(url, files, headers=CZECH_HEADERS, follow=True)
        assert "Soubor není zvuk ani video" in response.text

    entry = {"word": "skerry", "phones": "s k 9"}
    assert (
        "není hláska"
        in owner_client.post(f"{collection_url}dictionary/new/", entry, headers=CZECH_HEADERS).text
    )

    recording = collection.recordings.create(title="Tape", checksum="tape")
    job_fields = {"state": "failed", "message": "The sound track is empty."}
    collection.jobs.create(kind="import", recording=recording, position=1, **job_fields)
    assert (
        "Zvuková stopa je prázdná."
        in owner_client.get(f"{collection_url}imports/", headers=CZECH_HEADERS).text
    )
