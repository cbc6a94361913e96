import json
import random
from collections import Counter

import pytest

from surveys.admin.frame import page_url
from surveys.models import EventBatch, Participant, Response
from surveys.records.eventstore import stored_events
from surveys.tasks.editor.replay import replay
from tests.rig.browser.profiles import PHONE
from tests.studies import example, published
from tests.surveys.tasks.editor.helpers import STUDY, edited, exported

STORED = "localStorage.length + sessionStorage.length"


def box(tab):
    tab.find(".restarts")  # The script shows it.
    return tab.find("textarea")


def append(tab, text):
    tab.type(text, into=box(tab))


def sent(tab):
    """Waits until the server has every event so far."""
    tab.run("import('/static/log.js').then(({ log }) => log.send())")


def keys(events):
    return Counter(json.loads(row["detail"])["kind"] for row in events if row["event"] == "key")


@pytest.mark.chromium
def test_the_export_counts_what_was_typed_pasted_and_composed(tab, tmp_path):
    tab.start(edited())
    tab.devtools("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
    assert tab.attribute(box(tab), "spellcheck") == "false"
    append(tab, " no 7,x")
    tab.keys("Backspace")
    tab.run("navigator.clipboard.writeText('😀𠮷')")
    tab.keys("Control+v")
    tab.keys("ArrowLeft")
    tab.keys("Shift+A")
    for text in ("ね", "ねこ"):
        tab.devtools("Input.imeSetComposition", text=text, selectionStart=1, selectionEnd=1)
    # The Enter that confirms Japanese input.
    tab.devtools("Input.dispatchKeyEvent", type="rawKeyDown", key="Process", windowsVirtualKeyCode=229)
    tab.devtools("Input.insertText", text="猫")
    tab.devtools("Input.dispatchKeyEvent", type="keyUp", key="Enter")
    tab.keys("Enter")
    assert not Response.objects.exists() and not tab.errors()
    tab.press()

    (trial,), events = exported(tmp_path)
    assert Response.objects.get().answers == {"a_text": "El gato no 7,😀A猫\n𠮷"}
    assert keys(events) == {
        "letter": 4, "digit": 1, "space": 3, "symbol": 1, "erase": 1,
        "command": 1, "navigation": 1, "keyless": 2, "unnamed": 1,
    }  # fmt: skip
    assert (trial["keystrokes"], trial["keystrokes_per_word"], trial["replayed"]) == ("15", "3.75", "1")
    counts = Counter(row["event"] for row in events)
    assert [counts[kind] for kind in ("open", "focus", "paste", "composition", "submit")] == [1, 1, 1, 2, 1]
    assert counts["edit"] == 14 and trial["pastes"] == "1"


def test_reloads_and_a_dropped_connection_lose_neither_draft_nor_events(tab, network, tmp_path):
    tab.start(edited())
    append(tab, " a")
    tab.reload()
    with network.drop_request("POST .*/task/"):
        append(tab, "bc")
        tab.reload()
        tab.holds(box(tab), "El gato abc")
    with network.cut():
        append(tab, "de")
        tab.sees("The connection is down")
        tab.click(tab.button("Continue"))
        tab.sees("This page could not be sent")
        append(tab, "f")
    tab.press()

    (trial,), events = exported(tmp_path)
    assert Response.objects.get().answers == {"a_text": "El gato abcdef"}
    assert (trial["replayed"], keys(events)) == ("1", {"space": 1, "letter": 6})
    assert [row["sitting"] for row in events if row["event"] == "close"] == ["1", "2"]
    typed = [(row["sitting"], json.loads(row["detail"])["text"]) for row in events if row["event"] == "edit"]
    assert typed == list(zip("1122333", " abcdef", strict=True))
    tab.holds(box(tab), "El gato")


def test_a_draft_follows_the_link_to_another_device_and_the_tab_left_behind_is_told(tab, new_tab, tmp_path):
    tab.start(edited())
    append(tab, " uno")
    sent(tab)
    (other := new_tab()).open(tab.url)
    append(other, " dos")
    append(tab, " tres")
    sent(tab)
    other.press()
    append(tab, "!")
    tab.sees("already been sent")

    (trial,), events = exported(tmp_path)
    assert Response.objects.get().answers == {"a_text": "El gato uno dos"}
    assert (trial["replayed"], trial["keystrokes"]) == ("1", "13") and tab.run(STORED) == 0
    assert "".join(row["sitting"] for row in events if row["event"] == "edit") == "1111222211111"


def test_someone_back_by_recruiter_id_gets_no_draft_but_keeps_their_own_over_a_reload(tab, new_tab):
    link = f"{edited(recruiter='prolific').get_absolute_url()}?PROLIFIC_PID={'5f1c0ffe' * 3}"
    tab.open(link)
    tab.press("I agree")
    append(tab, " privado")
    sent(tab)
    (other := new_tab()).open(link)
    if "/p/" not in other.url:
        other.press("I agree")
    append(other, " negro")
    sent(other)
    other.reload()
    other.holds(box(other), "El gato negro")
    other.press()
    assert replay(
        stored_events(Participant.objects.get().pk)[0]
    ) == "El gato negro" and "negro" not in other.run("JSON.stringify([localStorage, sessionStorage])")


def test_a_refused_batch_leaves_the_draft_in_the_browser(tab, network):
    tab.start(edited())
    network.refuse("POST .*/task/", 413)
    append(tab, " negro")
    sent(tab)
    tab.reload()
    tab.holds(box(tab), "El gato negro")
    tab.press()
    assert Response.objects.get().answers == {"a_text": "El gato negro"}


def test_a_kiosk_keeps_no_draft(tab):
    tab.start(edited(kiosk=True))
    append(tab, " secreto")
    assert tab.run("localStorage.length") == 0
    tab.press()
    append(tab, " secreto")
    tab.press()
    assert tab.all("#finished") and tab.run(STORED) == 0


def test_random_editing_with_undo_replays_after_a_correction(tab):
    tab.start(published(STUDY.replace("post_editing", "post_editing, options: {spellcheck: true}")))
    assert tab.attribute(box(tab), "spellcheck") == "true"
    tab.click(tab.button("Empty the box"))
    tab.press()
    tab.sees("Write your translation.", "[role=alert]")
    tab.holds(box(tab), "")
    tab.click(tab.button("Restore"))
    chance = random.Random(3)
    presses = ["Backspace", "Delete", "ArrowLeft", "Shift+ArrowLeft", "Home", "Control+z", "Enter", "l"]
    for _ in range(120):
        if chance.random() < 0.4:
            tab.insert(chance.choice(["😀", "😁", "🈀", "e\u0301", "l"]))
        else:
            tab.keys(chance.choice(presses))
    text = tab.value(box(tab))
    tab.reload()
    tab.press()
    assert (
        replay(stored_events(Participant.objects.get().pk)[0])
        == text
        == Response.objects.get().answers["a_text"]
    )


def test_admin_plays_a_trial_back(admin_tab, researcher):
    tab, study = admin_tab, edited()
    study.analysts.add(researcher)
    tab.start(study)
    append(tab, " <b>")
    tab.press()
    tab.open(page_url(study, "participant", Participant.objects.get().code))
    tab.press("See the work")
    tab.sees("sitting 1", ".now")
    tab.focus("[type=range]")
    tab.keys("Home")
    tab.wait(lambda: tab.text(".screen") == "El gato")
    tab.click(tab.button("Play"))
    tab.wait(lambda: tab.text(".screen") == "El gato <b>")


def test_a_preview_has_a_working_editor_and_stores_nothing(admin_tab, researcher):
    (study := edited()).analysts.add(researcher)
    admin_tab.open(page_url(study, "preview") + "?page=1")
    append(admin_tab, "s")
    admin_tab.press()
    assert "page=2" in admin_tab.url and admin_tab.run(STORED) == 0 and not EventBatch.objects.exists()


def test_each_mode_passes_axe_and_fits_a_phone(new_tab):
    tab = new_tab(size=PHONE)
    tab.start(example("post-editing"))
    tab.choose("Never")
    tab.press()
    for number in range(14):
        tab.fill("textarea", "Una traducción.")
        if number % 4 == 1:
            tab.assert_usable()
        tab.press()
