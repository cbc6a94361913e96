"""In the editors, a held key, a second click or one Enter too many changes nothing."""

import pytest

from tests.stimuli.suggestions.helpers import typing_study
from tests.surveys.tasks.correction.study import fixing

SENTENCE = "Necesitamos más información sobre el nuevo proyecto."


def test_enter_after_a_suggested_sentence_adds_nothing(tab):
    tab.start(typing_study())
    tab.type("Necesitamos más información sobre el nuevo pr", into="#text")
    tab.keys("Enter")
    tab.holds("#text", SENTENCE)
    tab.keys("Enter", "ArrowRight")
    assert tab.value("#text").rstrip() == SENTENCE
    assert not [line for line in tab.texts("#suggestions li") if line.startswith(".")]


@pytest.mark.chromium
def test_a_held_key_accepts_one_suggestion_at_most(tab):
    tab.start(typing_study())
    tab.type("Ne", into="#text")
    tab.keys("Home")
    tab.hold("ArrowRight", 39, 10)
    assert tab.value("#text") == "Ne"
    tab.hold("Enter", 13, 10)
    assert tab.value("#text") == "Necesitamos más información sobre el"


def test_a_double_click_accepts_one_suggestion(tab):
    tab.start(typing_study())
    tab.click(tab.find("#suggestions span", "Necesitamos"), across=0.1, times=2)
    assert tab.value("#text") == "Necesitamos"


@pytest.mark.chromium
def test_a_held_key_makes_one_correction(tab):
    tab.start(fixing())
    tab.click(tab.button("Fix it"))
    tab.click(tab.find(".targets .word", "vio"))
    tab.hold("Delete", 46, 10)
    assert tab.text(".result") == "Ella la la blanco casa Juan."
    for is_repeat in (False, True, True):
        tab.devtools("Input.dispatchKeyEvent", type="keyDown", key="e", text="e", autoRepeat=is_repeat)
    assert tab.value("#word-text") == "la"
