import io
import random

import docx
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from transcribe.books.layout import PAGE_LENGTH, iter_pages
from transcribe.books.models import Edition, Posting
from transcribe.books.selectors.hits import search_books
from transcribe.books.services import update_book
from transcribe.corpus.models import Collection
from transcribe.search.analysis.terms import extract_terms
from transcribe.search.query.parser import MatchMode
from transcribe.search.text.terms import iter_term_spans, list_terms

BOOKS_URL = "/api/collections/tapes/readable-books/"
TEXT = "CHAPTER 1\n\nMother: The stone\nbridges fell in Třebíč.\n\nA wooden <b>bridge</b> stood.\n"


@pytest.fixture
def upload_book(collection, owner_client):
    def post_book(content, name="Memoir.txt"):
        data = {"file": SimpleUploadedFile(name, content)}
        return owner_client.post("/api/collections/tapes/books/", data).json()["id"]

    return post_book


def set_open(client, book_id, is_open):
    url = f"{BOOKS_URL}{book_id}/"
    return client.patch(url, {"is_open": is_open}, content_type="application/json").json()


def list_matches(client, query):
    return [
        hit["match"] for hit in client.get("/api/search/books/", {"q": query}).json()["results"]
    ]


def list_page_texts(client, book_id):
    return [page["text"] for page in client.get(f"{BOOKS_URL}{book_id}/pages/").json()["results"]]


def test_book_is_readable_only_while_it_is_open(
    upload_book, owner_client, volunteer_client, guest_client
):
    book_id = upload_book(TEXT.encode())

    def get_exposure(client):
        return (
            client.get(f"/c/tapes/books/{book_id}/").status_code == 200,
            client.get(f"{BOOKS_URL}{book_id}/pages/").status_code == 200,
            "Memoir" in client.get("/c/tapes/books/").text + client.get(BOOKS_URL).text,
            "in books" in client.get("/search/?q=bridge").text,
            bool(list_matches(client, "bridge")),
        )

    assert not any(get_exposure(volunteer_client))
    assert set_open(owner_client, book_id, True)["page_count"] == 1
    assert all(get_exposure(volunteer_client))
    assert not any(get_exposure(guest_client))
    Collection.objects.update(visibility="listen")
    assert all(get_exposure(guest_client))
    assert set_open(owner_client, book_id, False)["is_open"] is False
    assert not any(get_exposure(volunteer_client))
    assert not Posting.objects.exists()


def test_book_takes_the_queries_of_speech(upload_book, owner_client, doslova_cli):
    book_id = upload_book(TEXT.encode())
    set_open(owner_client, book_id, True)
    assert list_page_texts(owner_client, book_id) == [
        "CHAPTER 1\nMother: The stone bridges fell in Třebíč.\nA wooden <b>bridge</b> stood."
    ]
    expected = {
        "bridge": ["bridges", "bridge"],
        "=bridge": ["bridge"],
        "TREBIC": ["Třebíč"],
        '"stone bridge"': ["stone bridges"],
        "bridge NOT stone": ["bridge"],
        "bridge wooden": ["wooden", "bridge"],
        "sto*": ["stone", "stood"],
        "re:/.*oo.*/": ["wooden", "stood"],
        "ridge": [],
    }
    assert {query: list_matches(owner_client, query) for query in expected} == expected
    [hit] = owner_client.get("/api/search/books/?q==bridge").json()["results"]
    page = owner_client.get(hit["url"].removesuffix("#passage")).text
    assert 'A wooden &lt;b&gt;<mark id="passage">bridge</mark>&lt;/b&gt; stood.' in page
    assert "too" in owner_client.get("/search/", {"q": "re:/.*a.{7}/", "in": "books"}).text
    result = doslova_cli("search", "wooden", "--books")
    assert result.stdout == "Memoir.txt\t1\tA\twooden\t<b>bridge</b> stood.\n"


def test_word_document_keeps_its_headings_and_tables(upload_book, owner_client):
    document = docx.Document()
    document.add_heading("The mill", 1)
    document.add_paragraph("It burned down.")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Built", "1850"], strict=True):
        cell.text = text
    document.save(file := io.BytesIO())
    book_id = upload_book(file.getvalue(), "Mill.docx")
    set_open(owner_client, book_id, True)
    assert list_page_texts(owner_client, book_id) == ["The mill\nIt burned down.\nBuilt 1850"]


def test_interrupted_opening_shows_nothing_and_can_be_repeated(collection, owner_client):
    book = collection.books.create(name="Old", text="One bridge.", words=2)
    update_book(book, is_open=True)
    Edition.objects.update(is_complete=False)
    assert list_matches(owner_client, "bridge") == []
    update_book(book, is_open=True)
    assert list_matches(owner_client, "bridge") == ["bridge"]


def test_hits_in_random_books_equal_a_scan(collection):
    rng = random.Random(0)
    vocabulary = ["xa", "xb,", "Xc.", "xd-xe", "(xf)", "—", "\n"]
    books = []
    for name in "ab":
        text = " ".join(rng.choices(vocabulary, k=5000))
        books.append(book := collection.books.create(name=name, text=text, words=1))
        update_book(book, is_open=True)
    for phrase in (["xa"], ["xe", "xf"], ["xc", "xa", "xb"]):
        results = search_books(f'"{" ".join(phrase)}"', Collection.objects.all(), MatchMode.EXACT)
        expected_names = [
            book.name
            for book in books
            for terms in [extract_terms(book.text)]
            for index in range(len(terms))
            if terms[index : index + len(phrase)] == phrase
        ]
        hits = results[:]
        assert [hit.book.name for hit in hits] == expected_names
        assert {extract_terms(hit.excerpt.match)[0] for hit in hits} == {phrase[0]}
        assert max(hit.page_number for hit in hits) > 1


@pytest.mark.parametrize("text", ["A word. " * 3000, "字" * 20_000, "short\n" * 5000], ids=len)
def test_pages_are_bounded_and_lose_no_text(text):
    pages = ["".join(paragraphs) for paragraphs in iter_pages(text)]
    assert max(map(len, pages)) <= PAGE_LENGTH
    assert "".join("".join(pages).split()) == "".join(text.split())


def test_terms_of_text_are_those_of_a_query():
    text = "Half-past 10 000, don’t İzmir e\u0301te\u0301 hy\u00adphen 我们去北京。"
    assert list_terms(text) == extract_terms(text)
    spans = [text[start:end] for start, end in iter_term_spans(text)]
    assert [extract_terms(span) for span in spans] == [[term] for term in list_terms(text)]


def test_page_renames_opens_and_closes_a_book(collection, owner_client):
    book = collection.books.create(name="a.txt", text="A mill wheel.\n" * 600, words=1800)
    url = f"/c/tapes/books/{book.pk}/"
    assert (
        "Close to readers"
        in owner_client.post(f"{url}settings/", {"is_open": "true"}, follow=True).text
    )
    owner_client.post(f"{url}settings/", {"name": "Memoir"})
    assert "Memoir · Page 2 of 2" in owner_client.get(url, {"page": 2}).text
    assert "Show all hits in books" in owner_client.get("/search/?q=wheel").text
    assert "Page 12 of 12" in owner_client.get("/search/?q=wheel&in=books&page=12").text
    owner_client.post(f"{url}settings/", {"is_open": "false"})
    assert owner_client.get(url).status_code == 404
