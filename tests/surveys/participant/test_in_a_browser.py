import random

import pytest
from django.core.management import call_command

from surveys.admin.frame import page_url
from surveys.models import Participant, Response
from tests.csvfiles import rows_of
from tests.rig.browser.profiles import DESKTOP, PHONE
from tests.studies import EVERY_KIND, draft, example, published
from tests.surveys.participant.studies import CHECKED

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


def test_the_export_holds_exactly_what_was_clicked_in_each_group(new_tab, tmp_path):
    study, chance, clicked = example(), random.Random(1), {}
    for settings in ({}, {"javascript": False}, {"size": PHONE}):
        tab, answers = new_tab(**settings), {}
        tab.start(study)
        tab.driver.delete_all_cookies()
        for columns in PAGES:
            if columns[0] == "t4_gist":
                text = tab.text("main")
                group = (
                    "misleading" if "has adopted" in text else "disfluent" if "womens" in text else "control"
                )
            for column, question in zip(columns, tab.all("fieldset"), strict=True):
                number, label = chance.choice(list(enumerate(tab.all("label", within=question), 1)))
                tab.click(label)
                answers[column] = str({**TRUST, **CHANGE}.get(tab.text(label).strip(), number))
            tab.press()
        assert tab.all("#finished") and "staged error" in tab.text("main")
        clicked[group] = answers

    call_command("export", "trust-survey", out=str(tmp_path))
    rows = rows_of(tmp_path / "wide.csv")
    assert len(clicked) == 3 and {row["status"] for row in rows} == {"complete"}
    assert {row["group"]: {column: row[column] for column in answers} for row in rows} == clicked


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_every_kind_of_page_passes_axe_and_fits_the_screen(new_tab, size):
    tab = new_tab(size=size)
    tab.open(example().get_absolute_url())
    tab.assert_usable()
    tab.press("I agree")
    for number in range(len(PAGES)):
        if number < 3:
            tab.assert_usable()
        tab.continue_with_first_options()
    tab.assert_usable()
    tab.press("Withdraw")
    tab.assert_usable()

    tab.start(published(EVERY_KIND))
    tab.press()
    tab.assert_usable()
    tab.choose("Low", "None", "App")
    tab.click("[type=range]")
    tab.press()
    tab.press()
    tab.assert_usable()


def test_a_first_page_is_small_and_all_from_this_host(tab, network):
    tab.open(example().get_absolute_url())
    tab.settle()
    replies = [exchange.reply for exchange in network.answered()]
    assert len(network.exchanges) <= 4 and sum(len(reply.body) for reply in replies) <= 30_000
    assert {reply.status for reply in replies} == {200}
    loaded = tab.run("performance.getEntriesByType('resource').map((each) => new URL(each.name).host)")
    assert set(loaded) == {tab.profile.host}


def test_a_page_can_be_answered_by_keyboard_alone(tab):
    tab.start(example())
    tab.keys("Tab", "Space", "Tab", "ArrowDown", "Tab", "ArrowDown", "ArrowDown", "Tab")
    with tab.next_page():
        tab.keys("Enter")
    assert Response.objects.get().answers == {"mt_familiarity": 1, "ht_familiarity": 2, "mt_opinion": 3}


def test_going_back_enrols_nobody_twice_and_reopens_no_page(tab):
    tab.start(example())
    tab.driver.delete_all_cookies()
    tab.back()
    tab.press("I agree")
    assert Participant.objects.count() == 1
    for _ in range(2):
        tab.continue_with_first_options()
    tab.back()
    assert tab.text("h1") == "Passage 1 of 5, compared"


@pytest.mark.parametrize(
    "way", ["click", pytest.param("tap", marks=pytest.mark.chromium), "keyboard", "untouched"]
)
def test_a_sliders_midpoint_is_stored_only_when_chosen(new_tab, way):
    tab = new_tab(touch=way == "tap")
    tab.start(published(EVERY_KIND.replace("maximum: 100", "maximum: 10, required: false")))
    tab.choose("Low", "None", "App")
    tab.focus(slider := tab.find("[type=range]"))
    if way == "keyboard":
        tab.keys("Space")
    elif way != "untouched":
        getattr(tab, way)(slider)
    tab.press()
    assert Response.objects.get().answers.get("sure") == (None if way == "untouched" else 5)


def test_altered_text_pasting_and_leaving_are_flagged(tab):
    tab.start(example())
    meddling = """() => {
        document.querySelector('.translation p').innerHTML = '<font>Otro texto</font>';
        document.body.dispatchEvent(new Event('paste', {bubbles: true}));
        dispatchEvent(new Event('blur')); dispatchEvent(new Event('blur'));
    }"""
    for script in ("null", "null", meddling):
        tab.run(script)
        tab.continue_with_first_options()
    flags = Response.objects.order_by("position").values_list("pastes", "focus_losses", "text_altered")
    assert list(flags) == [(0, 0, False), (0, 0, False), (1, 2, True)]


def test_a_preview_follows_the_answers_and_its_menu_shows_what_they_ruled_out(admin_tab, researcher):
    study = draft(CHECKED)
    study.analysts.add(researcher)
    admin_tab.open(page_url(study, "preview"))
    admin_tab.press("I agree")
    admin_tab.fill(admin_tab.field("Age?"), "30")
    admin_tab.choose("Dog")
    admin_tab.press("Continue")
    admin_tab.fill(admin_tab.field("Type 2.5"), "1")
    admin_tab.press("Continue")
    admin_tab.sees("Walks?")
    for option in admin_tab.all("label", "A"):
        admin_tab.click(option)
    admin_tab.press("Continue")
    admin_tab.sees("The study ends here", "h1")
    admin_tab.select("select[name=page]", "only: cats")
    admin_tab.press("Show")
    admin_tab.sees("Name?")
    assert not Participant.objects.exists()
