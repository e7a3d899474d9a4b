"""axe-core on every page that the permission table lists, and on some further page states."""

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.transcribe.route_permissions import NOBODY, ROUTE_PERMISSIONS
from tests.transcribe.seeded_site import SeededSite

PHONE_VIEWPORT = {"width": 360, "height": 740}
# These redirect a user who is logged in.
ANONYMOUS_ROUTES = ("accounts/login/", "accounts/signup/")


def assert_accessible_and_responsive(page):
    assert_accessible(page)
    original_viewport = page.viewport_size
    page.set_viewport_size(PHONE_VIEWPORT)
    scroll_width = page.evaluate("document.documentElement.scrollWidth")
    assert scroll_width <= PHONE_VIEWPORT["width"], page.url
    page.set_viewport_size(original_viewport)


def test_every_page_meets_wcag_fits_a_phone_and_satisfies_the_csp(open_page, recording):
    site = SeededSite(recording)
    admin_page, anonymous_page = open_page(site.site_admin), open_page()
    csp_violations, checked_routes = [], []
    admin_page.on(
        "console",
        lambda message: "Security Policy" in message.text and csp_violations.append(message.text),
    )
    for route, get_requirement, _post_requirement, *query in ROUTE_PERMISSIONS:
        if get_requirement is None:
            continue
        page = anonymous_page if route in ANONYMOUS_ROUTES else admin_page
        url = site.build_url(route, *query)
        if "text/html" not in page.request.head(url).headers["content-type"]:
            continue
        assert page.goto(url).status == (404 if get_requirement is NOBODY else 200), url
        if route == "r/<int:pk>/":
            expect(page.locator(".cm-line").first).to_be_visible()
        page.evaluate("document.querySelectorAll('main details').forEach(d => (d.open = true))")
        assert_accessible_and_responsive(page)
        checked_routes.append(route)
    assert {"search/", "c/<str:slug>/dictionary/", "c/<str:slug>/training/"} < set(checked_routes)
    assert not csp_violations

    admin_page.goto(site.build_url("c/<str:slug>/spelling/"))
    assert_accessible_and_responsive(admin_page)
    admin_page.goto(site.build_url("people/<int:pk>/"))
    admin_page.get_by_role("button", name="Make a password reset link").click()
    expect(admin_page.locator("main code")).to_be_visible()
    assert_accessible_and_responsive(admin_page)
    anonymous_page.goto("/accounts/signup/")
    for label, value in (("Username", "no spaces"), ("Password", "1"), ("Password (again)", "2")):
        anonymous_page.get_by_label(label, exact=True).fill(value)
    anonymous_page.keyboard.press("Enter")
    expect(anonymous_page.locator(".errorlist").first).to_be_visible()
    assert_accessible_and_responsive(anonymous_page)
    volunteer_page = open_page(site.author, site.build_url("c/<str:slug>/settings/"))
    assert_accessible_and_responsive(volunteer_page)
    volunteer_page.goto("/nowhere/")
    assert_accessible_and_responsive(volunteer_page)
