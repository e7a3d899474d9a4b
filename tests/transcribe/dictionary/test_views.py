import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.factories import create_test_collection
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon

DICTIONARY_URL = "/c/tapes/dictionary/"


@pytest.fixture
def collection():
    return create_test_collection("Tapes", "cs")


def get_top_pronunciation(collection, word):
    return " ".join(get_shared_lexicon(collection).pronounce([word])[0][0].phones)


def test_reviewer_adds_finds_replaces_and_retires_an_entry(collection, reviewer_client):
    rule_pronunciation = get_top_pronunciation(collection, "Moody")
    reviewer_client.post(DICTIONARY_URL + "new/", {"word": "Moody,", "respelling": "módy"})
    assert get_top_pronunciation(collection, "MOODY") == "m oː d ɪ"
    assert "módy" in reviewer_client.get(DICTIONARY_URL, {"q": "Mood"}).text
    assert "módy" not in reviewer_client.get(DICTIONARY_URL, {"q": "other"}).text

    reviewer_client.post(
        f"{DICTIONARY_URL}{collection.entries.get().pk}/", {"word": "Moody", "phones": "m uu d i"}
    )
    assert get_top_pronunciation(collection, "Moody") == "m uː d ɪ"
    reviewer_client.post(f"{DICTIONARY_URL}{collection.entries.get(state='shared').pk}/retire/")
    assert get_top_pronunciation(collection, "Moody") == rule_pronunciation


def test_retired_entry_masks_a_rule_generated_pronunciation(collection, reviewer_client):
    reviewer_client.post(DICTIONARY_URL + "new/", {"word": "shoda", "phones": "s x o d a"})
    reviewer_client.post(f"{DICTIONARY_URL}{collection.entries.get().pk}/retire/")
    variants = get_shared_lexicon(collection).pronounce(["shoda"])[0]
    assert [" ".join(variant.phones) for variant in variants] == ["z ɦ o d a"]


def test_unknown_phone_is_rejected(collection, reviewer_client):
    page = reviewer_client.post(
        DICTIONARY_URL + "new/", {"word": "Moody", "phones": "m qq d i"}
    ).text
    assert "“qq”" in page
    assert not collection.entries.exists()


@pytest.mark.parametrize("file_format", ["mfa", "cmudict"])
def test_export_and_import_round_trip(collection, reviewer_client, file_format):
    for word, respelling in (
        ("Alacoque", "alakok"),
        ("Alacoque", "alakóč"),
        ("Descartes", "dekárt"),
    ):
        reviewer_client.post(DICTIONARY_URL + "new/", {"word": word, "respelling": respelling})
    entries = set(collection.entries.values_list("wordform", "phones"))
    export_content = reviewer_client.get(f"{DICTIONARY_URL}export/{file_format}/").content
    collection.entries.all().delete()

    reviewer_client.post(
        DICTIONARY_URL + "import/", {"file": SimpleUploadedFile("words.dict", export_content)}
    )
    assert set(collection.entries.values_list("wordform", "phones")) == entries
    assert get_top_pronunciation(collection, "Descartes") == "d ɛ k aː r t"


def test_invalid_line_aborts_the_import_unless_skipped(collection, reviewer_client):
    def upload_file(**fields):
        file = SimpleUploadedFile("words.dict", b"moody\tm uu d i\nbad\tb qq d\n")
        return reviewer_client.post(DICTIONARY_URL + "import/", {"file": file, **fields})

    assert "Line 2" in upload_file().text
    assert not collection.entries.exists()
    upload_file(skip_bad="on")
    assert collection.entries.get().wordform == "moody"
