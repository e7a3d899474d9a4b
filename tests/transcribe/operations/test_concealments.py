import pytest
from django.core.management import call_command

from transcribe.books.models import Edition
from transcribe.books.services import update_book
from transcribe.catalog.services.fields import delete_field
from transcribe.core.storage import file_storage
from transcribe.operations.privacy.journal import JOURNAL_DIRECTORY


@pytest.mark.parametrize(
    ("source", "expected_hidden_keys"),
    [("journal", {"creator", "subject"}), ("later backup", {"creator"})],
)
def test_restore_hides_the_fields_and_books_that_were_hidden_later(
    source, expected_hidden_keys, collection, doslova_cli, tmp_path, monkeypatch
):
    monkeypatch.setattr("transcribe.search.services.rebuilding.GRACE_SECONDS", 0)
    file_storage.remove_entry(JOURNAL_DIRECTORY)
    books = [collection.books.create(name=name, text="One two.", words=2) for name in "ab"]
    for book in books:
        update_book(book, is_open=True)
    assert doslova_cli("backup", tmp_path / "old.zip").exit_code == 0
    for key, is_public in (("creator", False), ("coverage", False), ("coverage", True)):
        field = collection.catalog_fields.get(key=key)
        field.is_public = is_public
        field.save()
    delete_field(collection.catalog_fields.get(key="subject"))
    for index, is_open in ((0, False), (1, False), (1, True)):
        update_book(books[index], is_open=is_open)
    options = []
    if source == "later backup":
        file_storage.remove_entry(JOURNAL_DIRECTORY)
        doslova_cli("backup", tmp_path / "later")
        options = ["--reapply-from", tmp_path / "later"]
    call_command("flush", interactive=False)

    result = doslova_cli("restore", tmp_path / "old.zip", *options)

    assert "Closed again: the book “a”" in result.stdout, result.output
    hidden_fields = collection.catalog_fields.filter(is_public=False)
    assert {field.key for field in hidden_fields} == expected_hidden_keys
    assert [edition.book.name for edition in Edition.objects.all()] == ["b"]
