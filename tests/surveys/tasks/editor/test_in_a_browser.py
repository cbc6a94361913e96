import json
import random
from collections import Counter

import pytest
from playwright.sync_api import expect

from surveys.admin.frame import page_url
from surveys.models import EventBatch, Participant, Response
from surveys.records.eventstore import stored_events
from surveys.tasks.editor.replay import replay
from tests.browsers import PHONE, assert_usable, press, start
from tests.studies import example, published
from tests.surveys.tasks.editor.helpers import STUDY, edited, exported

pytestmark = pytest.mark.django_db(transaction=True, databases="__all__")
STORED = "localStorage.length + sessionStorage.length"


def box(page):
    page.wait_for_selector(".restarts:not([hidden])")
    return page.get_by_role("textbox")


def append(page, text):
    box(page).focus()
    page.evaluate("document.activeElement.setSelectionRange(9999, 9999)")
    page.keyboard.type(text)


def sent(page):
    """Waits until the server has every event so far."""
    page.evaluate("import('/static/log.js').then(({ log }) => log.send())")


def keys(events):
    return Counter(json.loads(row["detail"])["kind"] for row in events if row["event"] == "key")


def test_the_export_counts_what_was_typed_pasted_and_composed(page, live_server, tmp_path):
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    start(page, live_server, edited())
    assert box(page).get_attribute("spellcheck") == "false"
    append(page, " no 7,x")
    page.keyboard.press("Backspace")
    page.evaluate("navigator.clipboard.writeText('😀𠮷')")
    page.keyboard.press("Control+v")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Shift+A")
    session = page.context.new_cdp_session(page)
    for text in ("ね", "ねこ"):
        session.send("Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1})
    # The Enter that confirms Japanese input.
    session.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Process", "windowsVirtualKeyCode": 229}
    )
    session.send("Input.insertText", {"text": "猫"})
    session.send("Input.dispatchKeyEvent", {"type": "keyUp", "key": "Enter"})
    page.keyboard.press("Enter")
    assert not Response.objects.exists()
    press(page)

    (trial,), events = exported(tmp_path)
    assert Response.objects.get().answers == {"a_text": "El gato no 7,😀A猫\n𠮷"} and not faults
    assert keys(events) == {
        "letter": 4, "digit": 1, "space": 3, "symbol": 1, "erase": 1,
        "command": 1, "navigation": 1, "keyless": 2, "unnamed": 1,
    }  # fmt: skip
    assert (trial["keystrokes"], trial["keystrokes_per_word"], trial["replayed"]) == ("15", "3.75", "1")
    counts = Counter(row["event"] for row in events)
    assert [counts[kind] for kind in ("open", "focus", "paste", "composition", "submit")] == [1, 1, 1, 2, 1]
    assert counts["edit"] == 14 and trial["pastes"] == "1"


def test_reloads_and_a_dropped_connection_lose_neither_draft_nor_events(page, live_server, tmp_path):
    start(page, live_server, edited())
    append(page, " a")
    page.reload()
    page.route("**/task/**", lambda route: route.abort())
    append(page, "bc")
    page.reload()
    expect(box(page)).to_have_value("El gato abc")
    page.unroute("**/task/**")
    page.context.set_offline(True)
    append(page, "de")
    expect(page.get_by_text("The connection is down")).to_be_visible(timeout=20000)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_text("This page could not be sent")).to_be_visible()
    append(page, "f")
    page.context.set_offline(False)
    press(page)

    (trial,), events = exported(tmp_path)
    assert Response.objects.get().answers == {"a_text": "El gato abcdef"}
    assert (trial["replayed"], keys(events)) == ("1", {"space": 1, "letter": 6})
    assert [row["sitting"] for row in events if row["event"] == "close"] == ["1", "2"]
    typed = [(row["sitting"], json.loads(row["detail"])["text"]) for row in events if row["event"] == "edit"]
    assert typed == list(zip("1122333", " abcdef", strict=True))
    expect(box(page)).to_have_value("El gato")


def test_a_draft_follows_the_link_to_another_device_and_the_tab_left_behind_is_told(
    page, new_context, live_server, tmp_path
):
    start(page, live_server, edited())
    append(page, " uno")
    sent(page)
    (other := new_context().new_page()).goto(page.url)
    append(other, " dos")
    append(page, " tres")
    sent(page)
    press(other)
    append(page, "!")
    expect(page.get_by_text("already been sent")).to_be_visible()

    (trial,), events = exported(tmp_path)
    assert Response.objects.get().answers == {"a_text": "El gato uno dos"}
    assert (trial["replayed"], trial["keystrokes"]) == ("1", "13") and page.evaluate(STORED) == 0
    assert "".join(row["sitting"] for row in events if row["event"] == "edit") == "1111222211111"


def test_someone_back_by_recruiter_id_gets_no_draft_but_keeps_their_own_over_a_reload(
    page, new_context, live_server
):
    link = f"{live_server.url}{edited(recruiter='prolific').get_absolute_url()}?PROLIFIC_PID={'5f1c0ffe' * 3}"
    page.goto(link)
    press(page, "I agree")
    append(page, " privado")
    sent(page)
    (other := new_context().new_page()).goto(link)
    if "/p/" not in other.url:
        press(other, "I agree")
    append(other, " negro")
    sent(other)
    other.reload()
    expect(box(other)).to_have_value("El gato negro")
    press(other)
    assert replay(
        stored_events(Participant.objects.get().pk)[0]
    ) == "El gato negro" and "negro" not in other.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_refused_batch_leaves_the_draft_in_the_browser(page, live_server):
    start(page, live_server, edited())
    page.route("**/task/**", lambda route: route.fulfill(status=413))
    append(page, " negro")
    sent(page)
    page.reload()
    expect(box(page)).to_have_value("El gato negro")
    press(page)
    assert Response.objects.get().answers == {"a_text": "El gato negro"}


def test_a_kiosk_keeps_no_draft(page, live_server):
    start(page, live_server, edited(kiosk=True))
    append(page, " secreto")
    assert page.evaluate("localStorage.length") == 0
    sent(page)
    page.wait_for_function(f"() => {STORED} === 0")
    press(page)
    append(page, " secreto")
    press(page)
    assert page.locator("#finished").is_visible() and page.evaluate(STORED) == 0


def test_random_editing_with_undo_replays_after_a_correction(page, live_server):
    start(
        page,
        live_server,
        published(STUDY.replace("post_editing", "post_editing, options: {spellcheck: true}")),
    )
    assert box(page).get_attribute("spellcheck") == "true"
    page.get_by_role("button", name="Empty the box").click()
    press(page)
    expect(page.get_by_role("alert")).to_contain_text("Write your translation.")
    expect(box(page)).to_have_value("")
    page.get_by_role("button", name="Restore").click()
    chance = random.Random(3)
    presses = ["Backspace", "Delete", "ArrowLeft", "Shift+ArrowLeft", "Home", "Control+z", "Enter", "l"]
    for _ in range(120):
        if chance.random() < 0.4:
            page.keyboard.insert_text(chance.choice(["😀", "😁", "🈀", "e\u0301", "l"]))
        else:
            page.keyboard.press(chance.choice(presses))
    text = box(page).input_value()
    page.reload()
    press(page)
    assert (
        replay(stored_events(Participant.objects.get().pk)[0])
        == text
        == Response.objects.get().answers["a_text"]
    )


def test_admin_plays_a_trial_back(admin_page, researcher, live_server):
    page, study = admin_page, edited()
    study.analysts.add(researcher)
    start(page, live_server, study)
    append(page, " <b>")
    press(page)
    page.goto(live_server.url + page_url(study, "participant", Participant.objects.get().code))
    page.get_by_role("link", name="See the work").click()
    expect(page.locator(".now")).to_contain_text("sitting 1")
    page.get_by_role("slider").fill("0")
    expect(page.locator(".screen")).to_have_text("El gato")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".screen")).to_have_text("El gato <b>")


def test_a_preview_has_a_working_editor_and_stores_nothing(admin_page, researcher, live_server):
    (study := edited()).analysts.add(researcher)
    admin_page.goto(live_server.url + page_url(study, "preview") + "?page=1")
    append(admin_page, "s")
    press(admin_page)
    assert "page=2" in admin_page.url and admin_page.evaluate(STORED) == 0 and not EventBatch.objects.exists()


def test_each_mode_passes_axe_and_fits_a_phone(new_context, live_server):
    page = new_context(viewport=PHONE, bypass_csp=True).new_page()
    start(page, live_server, example("post-editing"))
    page.get_by_label("Never").check()
    press(page)
    for number in range(14):
        page.get_by_role("textbox").fill("Una traducción.")
        if number % 4 == 1:
            assert_usable(page)
        press(page)
