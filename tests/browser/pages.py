"""Steps that a participant takes in a real browser."""


def press(page, name="Continue"):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def start(page, live_server, study):
    page.goto(live_server.url + study.get_absolute_url())
    press(page, "I agree")


def continue_with_first_options(page):
    for question in page.get_by_role("group").all():
        question.locator("input").first.check()
    press(page)
