"""Steps and checks in a real browser."""

import html

from axe_playwright_python.sync_playwright import Axe

PHONE = {"width": 360, "height": 740}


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


def assert_usable(page):
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def received(page):
    """Gives a function that returns all that the server has sent since it was last called."""
    responses = []
    page.on("response", lambda response: response.ok and responses.append(response))

    def since_last_time():
        texts = [f"{response.url}\n{response.text()}" for response in responses if "icon" not in response.url]
        responses.clear()
        return html.unescape("\n".join(texts))

    return since_last_time
