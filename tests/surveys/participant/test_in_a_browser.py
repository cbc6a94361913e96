import random

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from surveys.admin.frame import page_url
from surveys.models import Participant, Response
from tests.browsers import PHONE, assert_usable, continue_with_first_options, press, start
from tests.csvfiles import rows_of
from tests.studies import EVERY_KIND, draft, example, published
from tests.surveys.participant.studies import CHECKED

pytestmark = pytest.mark.django_db(transaction=True, databases="__all__")
TRUST = {"Not at all": 1, "A little": 2, "Moderately": 3, "A lot": 4, "Completely": 5}
CHANGE = {"Much less": -2, "A little less": -1, "About the same": 0, "A little more": 1, "Much more": 2}
PAGES = [["mt_familiarity", "ht_familiarity", "mt_opinion"]] + [
    [f"t{item}_{question}" for question in questions]
    for item in range(1, 6)
    for questions in (
        ["gist", "translation_trust", "system_trust_pre"],
        ["trust_change", "system_trust_post"],
    )
]


def test_the_export_holds_exactly_what_was_clicked_in_each_group(new_context, live_server, tmp_path):
    study, chance, clicked = example(), random.Random(1), {}
    for options in ({}, {"java_script_enabled": False}, {"viewport": PHONE, "has_touch": True}):
        page, answers = new_context(**options).new_page(), {}
        start(page, live_server, study)
        page.context.clear_cookies()
        for columns in PAGES:
            if columns[0] == "t4_gist":
                text = page.inner_text("main")
                group = (
                    "misleading" if "has adopted" in text else "disfluent" if "womens" in text else "control"
                )
            for column, question in zip(columns, page.get_by_role("group").all(), strict=True):
                number, label = chance.choice(list(enumerate(question.locator("label").all(), 1)))
                label.click()
                answers[column] = str({**TRUST, **CHANGE}.get(label.inner_text().strip(), number))
            press(page)
        assert page.locator("#finished").is_visible() and "staged error" in page.inner_text("main")
        clicked[group] = answers

    call_command("export", "trust-survey", out=str(tmp_path))
    rows = rows_of(tmp_path / "wide.csv")
    assert len(clicked) == 3 and {row["status"] for row in rows} == {"complete"}
    assert {row["group"]: {column: row[column] for column in answers} for row in rows} == clicked


@pytest.mark.parametrize("viewport", [PHONE, {"width": 1280, "height": 800}])
def test_every_kind_of_page_passes_axe_and_fits_the_screen(new_context, live_server, viewport):
    # The checker is injected as a script, which the pages' own policy would refuse.
    page = new_context(viewport=viewport, bypass_csp=True).new_page()
    page.goto(live_server.url + example().get_absolute_url())
    assert_usable(page)
    press(page, "I agree")
    for number in range(len(PAGES)):
        if number < 3:
            assert_usable(page)
        continue_with_first_options(page)
    assert_usable(page)
    page.get_by_role("link", name="Withdraw").click()
    assert_usable(page)

    start(page, live_server, published(EVERY_KIND))
    press(page)
    assert_usable(page)
    for name in ("Low", "None", "App"):
        page.get_by_label(name).check()
    page.get_by_role("spinbutton").fill("3")
    press(page)
    press(page)
    assert_usable(page)


def test_a_first_page_is_small_and_all_from_this_host(page, live_server):
    responses = []
    page.on("response", lambda response: responses.append(response))
    page.goto(live_server.url + example().get_absolute_url(), wait_until="networkidle")
    assert len(responses) <= 4 and sum(len(response.body()) for response in responses) <= 30_000
    assert all(response.ok and response.url.startswith(live_server.url) for response in responses)


def test_a_page_can_be_answered_by_keyboard_alone(page, live_server):
    start(page, live_server, example())
    for key in ("Tab", "Space", "Tab", "ArrowDown", "Tab", "ArrowDown", "ArrowDown", "Tab"):
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert Response.objects.get().answers == {"mt_familiarity": 1, "ht_familiarity": 2, "mt_opinion": 3}


def test_going_back_enrols_nobody_twice_and_reopens_no_page(page, live_server):
    start(page, live_server, example())
    page.context.clear_cookies()
    page.go_back()
    press(page, "I agree")
    assert Participant.objects.count() == 1
    for _ in range(2):
        continue_with_first_options(page)
    page.go_back()
    assert page.get_by_role("heading", level=1).inner_text() == "Passage 1 of 5, compared"


@pytest.mark.parametrize("way", ["click", "tap", "keyboard", "untouched"])
def test_a_sliders_midpoint_is_stored_only_when_chosen(new_context, live_server, way):
    page = new_context(has_touch=True).new_page()
    start(page, live_server, published(EVERY_KIND.replace("maximum: 100", "maximum: 10, required: false")))
    for name in ("Low", "None", "App"):
        page.get_by_label(name).check()
    slider = page.get_by_role("slider")
    slider.focus()
    if way == "keyboard":
        slider.press("Space")
    elif way != "untouched":
        getattr(slider, way)()
    press(page)
    assert Response.objects.get().answers.get("sure") == (None if way == "untouched" else 5)


def test_altered_text_pasting_and_leaving_are_flagged(page, live_server):
    start(page, live_server, example())
    meddling = """
        document.querySelector('.translation p').innerHTML = '<font>Otro texto</font>';
        document.body.dispatchEvent(new Event('paste', {bubbles: true}));
        dispatchEvent(new Event('blur')); dispatchEvent(new Event('blur'));
    """
    for script in ("", "", meddling):
        page.evaluate(script)
        continue_with_first_options(page)
    flags = Response.objects.order_by("position").values_list("pastes", "focus_losses", "text_altered")
    assert list(flags) == [(0, 0, False), (0, 0, False), (1, 2, True)]


def test_a_preview_follows_the_answers_and_its_menu_shows_what_they_ruled_out(
    admin_page, researcher, live_server
):
    study = draft(CHECKED)
    study.analysts.add(researcher)
    admin_page.goto(live_server.url + page_url(study, "preview"))
    admin_page.get_by_role("button", name="I agree").click()
    admin_page.get_by_label("Age?").fill("30")
    admin_page.get_by_label("Dog").check()
    press(admin_page)
    admin_page.get_by_label("Type 2.5").fill("1")
    press(admin_page)
    expect(admin_page.get_by_text("Walks?")).to_be_visible()
    for option in admin_page.get_by_label("A", exact=True).all():
        option.check()
    press(admin_page)
    expect(admin_page.get_by_role("heading", name="The study ends here")).to_be_visible()
    admin_page.locator("select[name=page]").select_option(label="only: cats")
    admin_page.get_by_role("button", name="Show").click()
    expect(admin_page.get_by_label("Name?")).to_be_visible()
    assert not Participant.objects.exists()
