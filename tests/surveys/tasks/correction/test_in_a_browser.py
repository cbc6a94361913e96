import json
import time

import pytest
from hypothesis import given
from playwright.sync_api import expect

from surveys.admin.frame import page_url
from surveys.models import Item, Participant, Response
from surveys.results.datasets import load_dataset
from tests.browsers import PHONE, assert_usable, continue_with_first_options, press, start
from tests.studies import draft, example
from tests.surveys.tasks.correction.lists import corrections
from tests.surveys.tasks.correction.study import STUDY, fixing

pytestmark = pytest.mark.django_db(transaction=True, databases="__all__")


def block(page, side, text):
    return page.locator(f".{side} .word").filter(has=page.locator(f'bdi:text-is("{text}")')).last


def result(page):
    return page.locator(".result").inner_text()


class Mouse:
    def __init__(self, page):
        self.page = page

    def hit(self, locator):
        locator.click()

    def button(self, name):
        self.hit(self.page.get_by_role("button", name=name, exact=True).last)

    def select(self, text, side="targets"):
        if (word := block(self.page, side, text)).get_attribute("aria-pressed") != "true":
            self.hit(word)

    def tool(self, name, text):
        self.select(text)
        self.button(name)

    def edit(self, text, new, *causes):
        self.tool("Edit", text)
        self.page.keyboard.type(new)
        for cause in causes:
            self.hit(self.page.get_by_role("checkbox", name=cause))
        self.button("Done")

    def add(self, after, new):
        self.tool("Add", after)
        self.page.keyboard.type(new)
        self.button("Done")

    def line(self, source, text):
        self.select(text)
        self.select(source, "sources")

    def grip(self, text):
        grip = block(self.page, "targets", text).locator(".grip")
        grip.evaluate("grip => grip.scrollIntoView({block: 'center'})")
        box = grip.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def move_up(self, text):
        x, y = self.grip(text)
        self.page.mouse.move(x - 60, y)
        self.page.mouse.down()
        self.page.mouse.move(x - 60, y - 50, steps=4)
        self.page.mouse.up()

    def undo(self):
        self.button("Undo")


class Finger(Mouse):
    def hit(self, locator):
        locator.tap()

    def move_up(self, text):
        x, y = self.grip(text)
        screen = self.page.context.new_cdp_session(self.page)
        # Stamped 8 ms apart, so that it is a flick however slowly this test runs.
        start = time.time() - 0.04
        for step, kind in enumerate(("touchStart", "touchMove", "touchMove", "touchMove", "touchEnd")):
            points = [] if kind == "touchEnd" else [{"x": x, "y": y - 17 * step}]
            event = {"type": kind, "touchPoints": points, "timestamp": start + 0.008 * step}
            screen.send("Input.dispatchTouchEvent", event)


class Keyboard(Mouse):
    def reach(self, locator, key):
        for _ in range(40):
            if locator.evaluate("element => element === document.activeElement"):
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"{key} never reaches {locator}")

    def hit(self, locator):
        self.reach(locator, "Tab")
        self.page.keyboard.press("Space")

    def go_to(self, text, side="targets"):
        while not self.page.evaluate("document.activeElement.matches('.word')"):
            self.page.keyboard.press("Tab")
        self.page.keyboard.press("ArrowRight" if side == "targets" else "ArrowLeft")
        self.page.keyboard.press("Home")
        self.reach(word := block(self.page, side, text), "ArrowDown")
        return word

    def select(self, text, side="targets"):
        if self.go_to(text, side).get_attribute("aria-pressed") != "true":
            self.page.keyboard.press("Enter")

    def tool(self, name, text):
        self.go_to(text)
        self.page.keyboard.press({"Edit": "e", "Add": "a"}.get(name, name))

    def move_up(self, text):
        self.tool("Shift+ArrowUp", text)

    def undo(self):
        self.page.keyboard.press("Control+z")


@pytest.mark.parametrize("hand", [Mouse, Finger, Keyboard])
def test_all_six_operations_give_the_precision_and_recall_worked_out_here(hand, new_context, live_server):
    study = fixing()
    page = new_context(**({"viewport": PHONE, "has_touch": True} if hand is Finger else {})).new_page()
    start(page, live_server, study)
    use = hand(page)
    use.button("Fix it")
    use.tool("Delete", "Juan")
    use.undo()
    use.tool("Delete", "la")
    use.edit("blanco", "blanca", "Gender agreement", "Number agreement")
    use.move_up("casa")
    use.add("blanca", "de")
    use.line("John's", "Juan")
    use.line("John's", "la")
    use.edit("Ella", "Él", "Wrong sense")
    assert result(page) == "Él vio la casa blanca de Juan."
    assert_usable(page)
    with page.expect_navigation():
        use.button("Continue")
    use.hit(page.get_by_role("checkbox").last)
    with page.expect_navigation():
        use.button("Continue")
    expect(page.locator("#finished")).to_be_visible()

    operations = json.loads(Response.objects.get(position=0).answers["a_operations"])
    assert [each["do"] for each in operations] == [
        "delete",
        "edit",
        "move",
        "add",
        "align",
        "unalign",
        "edit",
    ]
    gold = {"vio", "second la", "blanco", "order", "missing de", "duerme"}
    found = {"second la", "blanco", "order", "missing de", "Ella"}
    gold_types = {("vio", "tense"), ("blanco", "gender"), ("duerme", "number")}
    types = {("blanco", "gender"), ("blanco", "number"), ("Ella", "sense")}
    precision, recall = len(gold & found) / len(found), len(gold & found) / len(gold)
    scores = load_dataset(study).scores.iloc[0]
    assert (scores["precision"], scores["recall"]) == (precision, recall)
    assert scores["detection"] == pytest.approx(2 * precision * recall / (precision + recall))
    assert scores["naming"] == pytest.approx(2 * len(gold_types & types) / (len(gold_types) + len(types)))


def test_the_browser_replays_random_lists_as_the_server_does(page, live_server):
    start(page, live_server, fixing())
    replay = """async ([translation, operations]) => {
        const script = document.querySelector("[src*=correction]").src;
        const { Sentence } = await import(new URL("sentence.js", script));
        return JSON.parse(new Sentence(translation, operations).submission(0));
    }"""

    @given(corrections())
    def check(correction):
        sent = page.evaluate(replay, correction[:2])
        assert (sent["operations"], sent["words"], sorted(sent["alignment"])) == correction[1:]

    check()


def test_work_survives_a_reload_another_device_and_a_refusal(page, new_context, live_server):
    start(page, live_server, fixing())
    use = Mouse(page)
    use.button("Fix it")
    use.edit("vio", "ve", "Tense")
    page.reload()
    with page.expect_response(lambda reply: "delete" in (reply.request.post_data or "")):
        use.tool("Delete", "la")
    other = new_context().new_page()
    other.goto(page.url)
    expect(other.locator(".result")).to_have_text("Ella ve la blanco casa Juan.")
    other.evaluate("""() => answers.addEventListener("submit", () => {
        answers.elements.work.value = answers.elements.work.value.replace("Juan", "Ana");
    })""")
    press(other)
    expect(other.locator(".summary")).to_contain_text("do not add up")
    Mouse(other).undo()
    press(other)
    assert Response.objects.get().answers["a_corrected"] == "Ella ve la la blanco casa Juan."


def test_an_edit_needs_one_word_and_a_cause(new_context, live_server):
    page = new_context(viewport=PHONE).new_page()
    start(page, live_server, fixing())
    use = Mouse(page)
    use.button("Fix it")
    block(page, "targets", "vio").dblclick()
    for typed, message in (
        ("vio", "Change the word"),
        ("ha visto", "one word"),
        ("ve", "at least one cause"),
    ):
        page.get_by_role("textbox").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(message)
    assert_usable(page)
    page.keyboard.press("Escape")
    assert result(page) == "Ella vio la la blanco casa Juan."
    assert Participant.objects.get().position == 0


def test_the_examples_practice_leads_through_every_operation(page, live_server):
    start(page, live_server, example("correction"))
    continue_with_first_options(page)
    use, guide = Mouse(page), page.locator(".guide p:visible")
    pages = [
        [lambda: page.get_by_role("checkbox").first.check()],
        [
            lambda: use.button("Fix it"),
            lambda: use.tool("Delete", "una"),
            lambda: use.edit("blanco", "blanca", "Gender"),
            lambda: use.tool("Down", "blanca"),
        ],
        [
            lambda: use.button("Fix it"),
            lambda: use.add("té", "con"),
            lambda: use.select("with", "sources"),
            lambda: use.line("with", "leche"),
            use.undo,
            lambda: use.line("with", "leche"),
        ],
    ]
    for steps in pages:
        for number, step in enumerate(steps, 1):
            expect(guide).to_contain_text(f"Step {number} of {len(steps)}")
            step()
        expect(guide).to_contain_text("Well done")
        assert_usable(page)
        press(page)
    answers = {name: value for response in Response.objects.all() for name, value in response.answers.items()}
    assert (answers["try2_corrected"], answers["try3_corrected"]) == (
        "Quiero una casa blanca.",
        "Bebemos té con leche.",
    )


def test_a_researcher_makes_the_gold_standard_in_the_same_editor(admin_page, researcher, live_server):
    study = draft(STUDY)
    study.editors.add(researcher)
    Item.objects.update(gold={})
    admin_page.goto(live_server.url + page_url(study, "gold", Item.objects.get(key="b").pk))
    press(admin_page, "Save this translation")
    Mouse(admin_page).edit("duerme", "duermen", "Number agreement")
    assert_usable(admin_page)
    press(admin_page, "Save this translation")
    right, wrong = Item.objects.get(key="b").gold["correction"]
    assert right == {"words": "Los gatos duermen .", "operations": []}
    assert wrong["operations"] == [
        {"do": "edit", "word": 2, "text": "duermen", "causes": ["Number agreement"]}
    ]
