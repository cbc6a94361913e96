import json
import random
import threading

import msgspec
import pytest

from stimuli.suggestions.table import LOOKUP_RULES, SuggestionLookup
from surveys.models import Response
from tests.rig.browser.profiles import PHONE
from tests.stimuli.suggestions.helpers import TOY, glass_box_study, table_from, typing_study
from tests.surveys.tasks.editor.helpers import exported

ODD = [
    (
        "Why (in 2020) is the constructor 3.5% late?",
        "¿Por qué (en 2020) llega el constructor un 3,5 % tarde?",
    ),
    ("the cat sleeps", "猫が寝る 😀 İyi straße __proto__"),
]
OPTION = "[role=option]"


def opened(tab, study):
    tab.start(study)
    tab.focus(box := tab.find("textarea[aria-autocomplete=list]"))
    return box


def offered(tab):
    return tab.run("(...all) => all.map((each) => each.textContent.trim())", *tab.all(OPTION))


def submitted(tab, folder):
    tab.press()
    (trial,), events = exported(folder, "typed")
    trial["text"] = Response.objects.get().answers["one_text"]
    return trial, lambda kind: [json.loads(row["detail"]) for row in events if row["event"] == kind]


def test_the_browser_suggests_exactly_what_the_simulated_typist_gets(tab):
    opened(tab, typing_study())
    chance, pairs = random.Random(1), TOY[1:] + ODD
    words = " ".join(target for _, target in TOY[::9] + ODD).split()
    for source, reference in (TOY[0], *ODD):
        table = table_from(pairs, source)
        texts = [reference[:end] for end in range(len(reference) + 1)]
        for _ in range(150):
            text = "".join(
                word + chance.choice([" ", " ", "\n", ", ", ""]) for word in chance.sample(words, 9)
            )
            texts.append(chance.choice([str, str.upper])(text[: chance.randrange(len(text))]))
        cases = [(text, chance.randint(1, 6), accepted) for text in texts for accepted in (False, True)]
        found = tab.run(
            """async (table, rules, cases) => {
              const { Lookup } = await import("/static/tasks/predictive/lookup.js");
              const lookup = new Lookup(JSON.parse(table), rules);
              return cases.map((each) => lookup.suggest(...each));
            }""",
            msgspec.json.encode(table).decode(),
            LOOKUP_RULES,
            [list(case) for case in cases],
        )
        assert found == [SuggestionLookup(table).suggest(*case) for case in cases]
        assert sum(map(bool, found)) > len(cases) / 2


def test_accepting_by_keyboard_is_counted_as_it_was_done(tab, tmp_path):
    box = opened(tab, typing_study())
    tab.wait(lambda: len(offered(tab)) == 4)
    tab.assert_usable()
    tab.type("Ne")
    tab.keys("ArrowRight")
    tab.holds(box, "Necesitamos")
    tab.wait(lambda: offered(tab)[:1] == ["más información sobre el nuevo"])
    tab.keys("ArrowDown")
    assert tab.attribute(tab.all(OPTION)[1], "aria-selected") == "true"
    tab.keys("ArrowUp")
    tab.keys("Enter")
    tab.keys("Control+2")
    tab.keys("Escape")
    tab.wait(lambda: not offered(tab))
    text = "Necesitamos más información sobre el nuevo proyecto."
    tab.holds(box, text)
    trial, events = submitted(tab, tmp_path)
    assert [(event["text"], event["by"]) for event in events("accepted")] == [
        ("cesitamos", "key"),
        (" más información sobre el nuevo", "key"),
        (" proyecto.", "key"),
    ]
    assert (trial["text"], trial["keystrokes"], trial["accepted"], trial["replayed"]) == (text, "8", "3", "1")
    assert (float(trial["ksr"]), float(trial["esr"])) == pytest.approx((8 / 52, 3 / 52))
    assert float(trial["characters_per_second"]) == pytest.approx(52 / float(trial["typing_seconds"]))


@pytest.mark.parametrize("way", ["mouse", pytest.param("touch", marks=pytest.mark.chromium)])
def test_a_click_or_tap_accepts_up_to_that_word_even_offline(new_tab, network, tmp_path, way):
    tab = new_tab(size=PHONE, touch=way == "touch")
    hit = tab.tap if way == "touch" else tab.click
    box = opened(tab, typing_study(language="es"))
    with network.cut():
        hit(tab.find(f"{OPTION} span", "información"))
        tab.holds(box, "Necesitamos más información")
        assert tab.has_focus(box)
        tab.type(" del pr")
        hit(f"{OPTION} span")
    tab.assert_usable()
    assert "Pulse una palabra" in tab.text("main")
    tab.reload()
    tab.holds("textarea", "Necesitamos más información del proyecto")
    trial, events = submitted(tab, tmp_path)
    assert (trial["keystrokes"], trial["accepted"], trial["replayed"]) == ("9", "2", "1")
    assert [event["by"] for event in events("accepted")] == [way, way]


@pytest.mark.chromium
def test_the_enter_of_an_input_method_and_tab_accept_nothing(tab):
    box = opened(tab, typing_study())
    tab.devtools("Input.imeSetComposition", text="N", selectionStart=1, selectionEnd=1)
    tab.devtools("Input.dispatchKeyEvent", type="rawKeyDown", key="Enter", windowsVirtualKeyCode=229)
    tab.devtools("Input.insertText", text="N")
    tab.sees("Necesitamos", OPTION)
    tab.keys("Tab")
    assert not tab.has_focus(box)
    tab.holds(box, "N")


def test_a_completion_follows_the_typing(tab, monkeypatch, tmp_path):
    asked, answers = [], {"": "Wir brauchen mehr.", "Wir be": "nötigen mehr Daten."}
    study = glass_box_study(
        monkeypatch, lambda _, typed: asked.append(typed) or answers[typed], "patience: 60"
    )
    opened(tab, study)
    tab.wait(lambda: offered(tab) == ["Wir brauchen mehr."])
    tab.assert_usable()
    tab.type("Wir be")
    tab.wait(lambda: offered(tab) == ["benötigen mehr Daten."])
    tab.keys("Enter")
    assert asked == ["", "Wir be"]
    trial, _ = submitted(tab, tmp_path)
    assert (trial["text"], trial["keystrokes"], trial["engine_failed"]) == (
        "Wir benötigen mehr Daten.",
        "7",
        "0",
    )
    # An ideal typist needs no more keystrokes than this one.
    assert 0 < float(trial["esr"]) <= 7 / 25


@pytest.mark.parametrize("cause", ["slow", "failed"])
def test_typing_goes_on_without_the_engine_and_the_trial_is_flagged(
    tab, network, monkeypatch, tmp_path, cause
):
    released = threading.Event()
    patience = f"patience: {0.1 if cause == 'slow' else 60}"
    study = glass_box_study(monkeypatch, lambda *_: released.wait(60) and "", patience)
    if cause == "failed":
        monkeypatch.delenv("TRUSTSURVEY_ENGINES")
    try:
        opened(tab, study)
        tab.type("Wir")
        network.wait_for("POST", containing="unanswered")
    finally:
        released.set()
    trial, events = submitted(tab, tmp_path)
    assert (trial["text"], trial["ksr"], trial["engine_failed"]) == ("Wir", "1", "1")
    assert events("unanswered")[0] == {"cause": cause}
