import json
import random
import threading

import msgspec
import pytest
from playwright.sync_api import expect

from stimuli.suggestions.table import LOOKUP_RULES, SuggestionLookup
from surveys.models import Response
from tests.browsers import PHONE, assert_usable
from tests.stimuli.suggestions.helpers import TOY, glass_box_study, table_from, typing_study
from tests.surveys.tasks.editor.helpers import exported

pytestmark = pytest.mark.django_db(transaction=True, databases="__all__")
ODD = [
    (
        "Why (in 2020) is the constructor 3.5% late?",
        "¿Por qué (en 2020) llega el constructor un 3,5 % tarde?",
    ),
    ("the cat sleeps", "猫が寝る 😀 İyi straße __proto__"),
]


def forward(page):
    with page.expect_navigation():
        page.locator("form[method=post] button").first.click()


def opened(page, live_server, study):
    page.goto(live_server.url + study.get_absolute_url())
    forward(page)
    expect(page.get_by_role("textbox")).to_have_attribute("aria-autocomplete", "list")
    page.get_by_role("textbox").focus()
    return page.get_by_role("textbox"), page.get_by_role("option")


def submitted(page, folder):
    forward(page)
    (trial,), events = exported(folder, "typed")
    trial["text"] = Response.objects.get().answers["one_text"]
    return trial, lambda kind: [json.loads(row["detail"]) for row in events if row["event"] == kind]


def test_the_browser_suggests_exactly_what_the_simulated_typist_gets(page, live_server):
    opened(page, live_server, typing_study())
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
        found = page.evaluate(
            """async ([table, rules, cases]) => {
              const { Lookup } = await import("/static/tasks/predictive/lookup.js");
              const lookup = new Lookup(JSON.parse(table), rules);
              return cases.map((each) => lookup.suggest(...each));
            }""",
            [msgspec.json.encode(table).decode(), LOOKUP_RULES, [list(case) for case in cases]],
        )
        assert found == [SuggestionLookup(table).suggest(*case) for case in cases]
        assert sum(map(bool, found)) > len(cases) / 2


def test_accepting_by_keyboard_is_counted_as_it_was_done(page, live_server, tmp_path):
    box, options = opened(page, live_server, typing_study())
    expect(options).to_have_count(4)
    assert_usable(page)
    page.keyboard.type("Ne")
    page.keyboard.press("ArrowRight")
    expect(box).to_have_value("Necesitamos")
    expect(options.first).to_have_text("más información sobre el nuevo")
    page.keyboard.press("ArrowDown")
    expect(options.nth(1)).to_have_attribute("aria-selected", "true")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    page.keyboard.press("Control+2")
    page.keyboard.press("Escape")
    expect(options).to_have_count(0)
    text = "Necesitamos más información sobre el nuevo proyecto."
    expect(box).to_have_value(text)
    trial, events = submitted(page, tmp_path)
    assert [(event["text"], event["by"]) for event in events("accepted")] == [
        ("cesitamos", "key"),
        (" más información sobre el nuevo", "key"),
        (" proyecto.", "key"),
    ]
    assert (trial["text"], trial["keystrokes"], trial["accepted"], trial["replayed"]) == (text, "8", "3", "1")
    assert (float(trial["ksr"]), float(trial["esr"])) == pytest.approx((8 / 52, 3 / 52))
    assert float(trial["characters_per_second"]) == pytest.approx(52 / float(trial["typing_seconds"]))


def test_a_tap_accepts_up_to_the_word_tapped_even_offline(new_context, live_server, tmp_path):
    page = new_context(viewport=PHONE, has_touch=True, is_mobile=True).new_page()
    box, options = opened(page, live_server, typing_study(language="es"))
    page.context.set_offline(True)
    options.first.get_by_text("información").tap()
    expect(box).to_have_value("Necesitamos más información")
    expect(box).to_be_focused()
    page.keyboard.type(" del pr")
    options.first.locator("span").first.tap()
    page.context.set_offline(False)
    assert_usable(page)
    assert "Pulse una palabra" in page.inner_text("main")
    page.reload()
    expect(box).to_have_value("Necesitamos más información del proyecto")
    trial, events = submitted(page, tmp_path)
    assert (trial["keystrokes"], trial["accepted"], trial["replayed"]) == ("9", "2", "1")
    assert [event["by"] for event in events("accepted")] == ["touch", "touch"]


def test_the_enter_of_an_input_method_and_tab_accept_nothing(page, live_server):
    box, options = opened(page, live_server, typing_study())
    session = page.context.new_cdp_session(page)
    session.send("Input.imeSetComposition", {"text": "N", "selectionStart": 1, "selectionEnd": 1})
    session.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )
    session.send("Input.insertText", {"text": "N"})
    expect(options.first).to_contain_text("Necesitamos")
    page.keyboard.press("Tab")
    expect(box).not_to_be_focused()
    expect(box).to_have_value("N")


def test_a_completion_follows_the_typing(page, live_server, monkeypatch, tmp_path):
    asked, answers = [], {"": "Wir brauchen mehr.", "Wir be": "nötigen mehr Daten."}
    study = glass_box_study(
        monkeypatch, lambda _, typed: asked.append(typed) or answers[typed], "patience: 60"
    )
    _, options = opened(page, live_server, study)
    expect(options).to_have_text(["Wir brauchen mehr."])
    assert_usable(page)
    page.keyboard.type("Wir be")
    expect(options).to_have_text(["benötigen mehr Daten."])
    page.keyboard.press("Enter")
    assert asked == ["", "Wir be"]
    trial, _ = submitted(page, tmp_path)
    assert (trial["text"], trial["keystrokes"], trial["engine_failed"]) == (
        "Wir benötigen mehr Daten.",
        "7",
        "0",
    )
    # An ideal typist needs no more keystrokes than this one.
    assert 0 < float(trial["esr"]) <= 7 / 25


@pytest.mark.parametrize("cause", ["slow", "failed"])
def test_typing_goes_on_without_the_engine_and_the_trial_is_flagged(
    page, live_server, monkeypatch, tmp_path, cause
):
    released = threading.Event()
    patience = f"patience: {0.1 if cause == 'slow' else 60}"
    study = glass_box_study(monkeypatch, lambda *_: released.wait(60) and "", patience)
    if cause == "failed":
        monkeypatch.delenv("TRUSTSURVEY_ENGINES")
    try:
        with page.expect_request(lambda request: "unanswered" in (request.post_data or "")):
            opened(page, live_server, study)
            page.keyboard.type("Wir")
    finally:
        released.set()
    trial, events = submitted(page, tmp_path)
    assert (trial["text"], trial["ksr"], trial["engine_failed"]) == ("Wir", "1", "1")
    assert events("unanswered")[0] == {"cause": cause}
