from playwright.sync_api import expect

from tests.browser.axe import assert_accessible

FILLER = "Nothing happened in the village for a long time, and the mill wheel kept turning. " * 4


def test_opened_book_is_searched_and_read_at_the_passage(collection, owner, volunteer, open_page):
    paragraphs = [*[FILLER] * 30, "Then the bridges fell.", *[FILLER] * 30]
    collection.books.create(name="memoir.txt", text="\n".join(paragraphs), words=3604)
    page = open_page(owner, f"/c/{collection.slug}/books/")
    page.get_by_text("Rename").click()
    page.get_by_label("Title").fill("A memoir")
    page.keyboard.press("Enter")
    expect(page.get_by_role("main")).to_contain_text("A memoir")
    expect(page.get_by_role("main")).to_contain_text("Admins only")
    page.get_by_role("button", name="Open to readers").click()
    expect(page.get_by_role("link", name="A memoir")).to_be_visible()
    assert_accessible(page)

    page = open_page(volunteer, "/search/?q=wheel")
    page.get_by_role("link", name="Show all hits in books").click()
    expect(page.get_by_role("heading", name="240 hits in books")).to_be_visible()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Page 2 of 5")).to_be_visible()
    page.goto("/search/?q=bridge")
    assert_accessible(page)
    page.get_by_role("link", name="A memoir, page 2").click()
    expect(page.locator("mark")).to_have_text("bridges")
    expect(page.locator("mark")).to_be_in_viewport()
    assert_accessible(page)
    page.get_by_label("Go to page").fill("4")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Page 4 of 4")).to_be_visible()
    expect(page.locator("mark")).to_have_count(0)
