"""Only a deliberate act changes an answer."""

from functools import partial

import pytest

from surveys.models import Response
from tests.rig.browser.profiles import PHONE
from tests.studies import published

STUDY = """
    format: 1
    slug: controls
    title: Controls
    blocks:
      - key: only
        stages:
          - key: page
            questions:
              - {key: sure, kind: slider, text: Sure?, minimum: 0, maximum: 100, required: false}
              - {key: age, kind: number, text: Age?, minimum: 18, maximum: 99, step: 1, required: false}
              - {key: visa, kind: choice, text: A visa?, options: [Yes, No], required: false}
              - {key: mood, text: Mood?, options: [Low, Middling, High], required: false}
              - {key: tools, kind: multiple, text: Tools?, options: [App, Paper], required: false}
              - {key: drinks, kind: ranking, text: Rank these., options: [Tea, Water], required: false}
              - {key: one, kind: text, text: Remarks?, required: false, long_answer: true}
              - {key: two, kind: text, text: More?, required: false, long_answer: true}
              - {key: three, kind: text, text: Still more?, required: false, long_answer: true}
"""
SLIDER, SURE, AGE = "[type=range]", "[name=q1]", "[name=q2]"


def stored(tab):
    assert tab.errors() == []
    tab.press()
    return Response.objects.get().answers


def scrolls(tab, act):
    before = tab.run("scrollY")
    act()
    tab.wait(lambda: tab.run("scrollY") > before, "the page to scroll")


def rank(tab):
    for place in "21":
        tab.point(f"[name=q6_{place}]")
        tab.select(f"[name=q6_{place}]", place)


def clear(tab, question):
    return tab.find(f"#{question} .clear > *")


@pytest.fixture
def phone(new_tab):
    tab = new_tab(size=PHONE, touch=True)
    tab.start(published(STUDY))
    return tab


@pytest.mark.chromium
@pytest.mark.parametrize("is_touched", [True, False])
@pytest.mark.parametrize("across", [0.5, 0.9])
def test_a_finger_that_scrolls_from_a_slider_leaves_it_as_it_was(phone, is_touched, across):
    if is_touched:
        phone.tap(SLIDER, 0.18)
        assert 10 < int(phone.wait(lambda: phone.value(SURE))) < 20
    before = phone.value(SURE)
    scrolls(phone, lambda: phone.swipe(phone.point(SLIDER, across), right=12, down=-90))
    assert phone.value(SLIDER) == (before or "50")
    assert stored(phone) == ({"sure": int(before)} if is_touched else {})


@pytest.mark.chromium
@pytest.mark.parametrize(("language", "end"), [("en", 100), ("ar", 0)])
def test_a_finger_drags_a_slider_and_taps_its_midpoint(new_tab, language, end):
    tab = new_tab(size=PHONE, touch=True)
    tab.start(published(STUDY.replace("maximum: 100", "maximum: 100, step: 10"), language=language))
    tab.tap(SLIDER)
    tab.holds(SURE, "50")
    tab.swipe(tab.point(SLIDER, 0.8), right=44, down=8)
    assert stored(tab) == {"sure": end}


def test_a_mouse_drags_a_slider_and_the_keys_move_it(tab):
    tab.start(published(STUDY))
    tab.drag(tab.point(SLIDER, 0.1), right=-100)
    tab.holds(SURE, "0")
    tab.keys("ArrowRight", "Tab", "Shift+Tab", "ArrowUp")
    assert stored(tab) == {"sure": 2}


def test_a_slider_writes_and_follows_the_studys_decimal_mark(tab):
    tab.start(published(STUDY.replace("maximum: 100", "maximum: 10, step: 0.125"), language="es"))
    tab.type("2,5", into=SURE)
    tab.holds(SLIDER, "2.5")
    tab.keys("Shift+Tab", "ArrowRight")
    tab.holds(SURE, "2,625")
    assert stored(tab) == {"sure": 2.625}


@pytest.mark.parametrize("javascript", [True, False])
def test_the_wheel_scrolls_past_a_number_a_slider_and_a_list(new_tab, javascript):
    tab = new_tab(size=(1000, 600), javascript=javascript)
    tab.start(published(STUDY))
    tab.type("16", into=SURE)
    tab.type("34", into=AGE)
    rank(tab)
    for control in [SLIDER if javascript else SURE, AGE, "[name=q6_1]"]:
        tab.focus(control)
        tab.point(control)
        scrolls(tab, partial(tab.wheel, control, 60))
    assert stored(tab) == {"sure": 16, "age": 34, "drinks_1": 1, "drinks_2": 2}


def test_keys_that_scroll_after_a_click_change_no_answer(new_tab):
    tab = new_tab(size=(1000, 500))
    tab.start(published(STUDY))
    tab.type("34", into=AGE)
    tab.keys("ArrowDown")
    for control, keys in [
        (SLIDER, ["ArrowDown", "PageDown", "End"]),
        (tab.find("label", "Low"), ["ArrowDown", "PageDown"]),
        (tab.find("label", "App"), ["Space"]),
    ]:
        tab.click(control)
        for key in keys:
            scrolls(tab, partial(tab.keys, key))
    rank(tab)
    tab.click(tab.find("label span", "Tea"))
    tab.focus("[name=q6_1]")
    scrolls(tab, lambda: tab.keys("ArrowDown"))
    scrolls(tab, lambda: tab.keys("PageDown"))
    ranks, ticks = {"drinks_1": 1, "drinks_2": 2}, {"tools_1": 1, "tools_2": 0}
    assert stored(tab) == {"sure": 50, "age": 34, "mood": 1, **ticks, **ranks}


@pytest.mark.chromium
def test_a_held_arrow_key_takes_one_step_and_then_scrolls(tab):
    tab.start(published(STUDY))
    tab.focus(SLIDER)
    scrolls(tab, lambda: tab.hold("ArrowDown", 40, 5))
    tab.focus(tab.field("Low"))
    tab.hold("ArrowDown", 40, 1)
    assert stored(tab) == {"sure": 49, "mood": 2}


@pytest.mark.parametrize("javascript", [True, False])
def test_an_optional_answer_is_cleared_by_mouse_and_by_keyboard(new_tab, javascript):
    tab = new_tab(javascript=javascript)
    tab.start(published(STUDY))
    assert tab.all(".clear > *") == []
    tab.choose("Yes", "High")
    tab.assert_usable()
    assert len(tab.all("#q4 .options label")) == 3
    tab.click(clear(tab, "q3"))
    tab.focus(tab.field("High"))
    tab.keys(*(["Tab", "Enter"] if javascript else ["ArrowDown"]))
    assert stored(tab) == {}


@pytest.mark.chromium
def test_a_finger_clears_a_slider_and_a_choice_and_can_answer_again(phone):
    for question, control in [("q1", SLIDER), ("q3", phone.find("label", "Yes"))]:
        phone.tap(control)
        phone.tap(clear(phone, question))
    phone.holds(SURE, "")
    phone.find(".untouched")
    phone.tap(phone.find("label", "No"))
    assert stored(phone) == {"visa": 2}


def test_a_reload_shows_the_slider_where_it_was_and_a_cleared_answer_stays_cleared(tab):
    tab.start(published(STUDY))
    tab.click(SLIDER, 0.2)
    chosen = tab.value(SURE)
    tab.choose("Yes")
    tab.reload()
    tab.holds(SLIDER, chosen)
    tab.click(clear(tab, "q3"))
    tab.reload()
    assert stored(tab) == {"sure": int(chosen)}
