"""Steps and checks in a real browser."""

from axe_playwright_python.sync_playwright import Axe


def assert_accessible(page):
    results = Axe().run(page)
    assert results.violations_count == 0, f"{page.url}\n{results.generate_report()}"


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
