"""Page actions that locate controls by their accessible names."""


def click_button(page, name):
    page.get_by_role("main").get_by_role("button", name=name).click()


def click_link(page, name):
    page.get_by_role("main").get_by_role("link", name=name).click()


def fill_form(page, values):
    for label, value in values.items():
        page.get_by_label(label, exact=True).fill(value)
