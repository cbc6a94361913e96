import json

import pytest
from hypothesis import given

from surveys.admin.frame import page_url
from surveys.models import Item, Participant, Response
from surveys.results.datasets import load_dataset
from tests.rig.browser.profiles import PHONE
from tests.studies import draft, example
from tests.surveys.tasks.correction.lists import corrections
from tests.surveys.tasks.correction.study import STUDY, fixing


def block(tab, side, text):
    script = """(side, text) => [...document.querySelectorAll(`.${side} .word`)].findLast(
        (word) => [...word.querySelectorAll("bdi")].some((part) => part.textContent === text))"""
    return tab.until(script, side, text)


def result(tab):
    return tab.text(".result")


class Mouse:
    def __init__(self, tab):
        self.tab = tab

    def hit(self, element):
        self.tab.click(element)

    def button(self, name):
        self.tab.button(name)
        self.hit(self.tab.all("button", name)[-1])

    def tick(self, label):
        self.hit(self.tab.field(label))

    def select(self, text, side="targets"):
        if self.tab.attribute(word := block(self.tab, side, text), "aria-pressed") != "true":
            self.hit(word)

    def tool(self, name, text):
        self.select(text)
        self.button(name)

    def edit(self, text, new, *causes):
        self.tool("Edit", text)
        self.tab.type(new)
        for cause in causes:
            self.tick(cause)
        self.button("Done")

    def add(self, after, new):
        self.tool("Add", after)
        self.tab.type(new)
        self.button("Done")

    def line(self, source, text):
        self.select(text)
        self.select(source, "sources")

    def grip(self, text):
        grip = self.tab.find(".grip", within=block(self.tab, "targets", text))
        self.tab.run("grip => grip.scrollIntoView({block: 'center'})", grip)
        return self.tab.point(grip)

    def move_up(self, text):
        x, y = self.grip(text)
        self.tab.drag((x - 60, y), down=-50)

    def undo(self):
        self.button("Undo")


class Finger(Mouse):
    def hit(self, element):
        self.tab.tap(element)

    def move_up(self, text):
        self.tab.swipe(self.grip(text), down=-51)


class Keyboard(Mouse):
    def reach(self, element, key):
        for _ in range(40):
            if self.tab.has_focus(element):
                return
            self.tab.keys(key)
        raise AssertionError(f"{key} never reaches {self.tab.text(element)}")

    def tab_to(self, target):
        """It never tabs past the page's end, where the browser's own controls are."""
        element = self.tab.find(target)
        is_earlier = """element =>
            document.activeElement.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_PRECEDING"""
        self.reach(element, "Shift+Tab" if self.tab.run(is_earlier, element) else "Tab")

    def hit(self, element):
        self.tab_to(element)
        self.tab.keys("Space")

    def go_to(self, text, side="targets"):
        if not self.tab.run("document.activeElement.matches('.word')"):
            self.tab_to(".word[tabindex='0']")
        self.tab.keys("ArrowRight" if side == "targets" else "ArrowLeft", "Home")
        self.reach(word := block(self.tab, side, text), "ArrowDown")
        return word

    def select(self, text, side="targets"):
        if self.tab.attribute(self.go_to(text, side), "aria-pressed") != "true":
            self.tab.keys("Enter")

    def tool(self, name, text):
        self.go_to(text)
        self.tab.keys({"Edit": "e", "Add": "a"}.get(name, name))

    def move_up(self, text):
        self.tool("Shift+ArrowUp", text)

    def undo(self):
        self.tab.keys("Control+z")


@pytest.mark.parametrize("hand", [Mouse, pytest.param(Finger, marks=pytest.mark.chromium), Keyboard])
def test_all_six_operations_give_the_precision_and_recall_worked_out_here(hand, new_tab):
    study = fixing()
    tab = new_tab(size=PHONE, touch=True) if hand is Finger else new_tab()
    tab.start(study)
    use = hand(tab)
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
    assert result(tab) == "Él vio la casa blanca de Juan."
    tab.assert_usable()
    with tab.next_page():
        use.button("Continue")
    use.hit(tab.all("[type=checkbox]")[-1])
    with tab.next_page():
        use.button("Continue")
    assert tab.all("#finished")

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


def test_the_browser_replays_random_lists_as_the_server_does(tab):
    tab.start(fixing())
    replay = """async (translation, operations) => {
        const script = document.querySelector("[src*=correction]").src;
        const { Sentence } = await import(new URL("sentence.js", script));
        return JSON.parse(new Sentence(translation, operations).submission(0));
    }"""

    @given(corrections())
    def check(correction):
        sent = tab.run(replay, *correction[:2])
        assert (sent["operations"], sent["words"], sorted(sent["alignment"])) == correction[1:]

    check()


def test_work_survives_a_reload_another_device_and_a_refusal(tab, network, new_tab):
    tab.start(fixing())
    use = Mouse(tab)
    use.button("Fix it")
    use.edit("vio", "ve", "Tense")
    tab.reload()
    use.tool("Delete", "la")
    network.wait_for("POST .*/task/", containing="delete")
    other = new_tab()
    other.open(tab.url)
    other.sees("Ella ve la blanco casa Juan.", ".result")
    other.run("""() => answers.addEventListener("submit", () => {
        answers.elements.work.value = answers.elements.work.value.replace("Juan", "Ana");
    })""")
    other.press()
    other.sees("do not add up", ".summary")
    Mouse(other).undo()
    other.press()
    assert Response.objects.get().answers["a_corrected"] == "Ella ve la la blanco casa Juan."


def test_an_edit_needs_one_word_and_a_cause(new_tab):
    tab = new_tab(size=PHONE)
    tab.start(fixing())
    use = Mouse(tab)
    use.button("Fix it")
    tab.click(block(tab, "targets", "vio"), times=2)
    for typed, message in (
        ("vio", "Change the word"),
        ("ha visto", "one word"),
        ("ve", "at least one cause"),
    ):
        tab.fill("#word-text", typed)
        tab.keys("Enter")
        tab.sees(message, "dialog [role=alert]")
    tab.assert_usable()
    tab.keys("Escape")
    assert result(tab) == "Ella vio la la blanco casa Juan."
    assert Participant.objects.get().position == 0


def test_the_examples_practice_leads_through_every_operation(tab):
    tab.start(example("correction"))
    tab.continue_with_first_options()
    use = Mouse(tab)
    pages = [
        [lambda: tab.click("[type=checkbox]")],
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
            tab.sees(f"Step {number} of {len(steps)}", ".guide")
            step()
        tab.sees("Well done", ".guide")
        tab.assert_usable()
        tab.press()
    answers = {name: value for response in Response.objects.all() for name, value in response.answers.items()}
    assert (answers["try2_corrected"], answers["try3_corrected"]) == (
        "Quiero una casa blanca.",
        "Bebemos té con leche.",
    )


def test_a_researcher_makes_the_gold_standard_in_the_same_editor(admin_tab, researcher):
    study = draft(STUDY)
    study.editors.add(researcher)
    Item.objects.update(gold={})
    admin_tab.open(page_url(study, "gold", Item.objects.get(key="b").pk))
    admin_tab.press("Save this translation")
    Mouse(admin_tab).edit("duerme", "duermen", "Number agreement")
    admin_tab.assert_usable()
    admin_tab.press("Save this translation")
    right, wrong = Item.objects.get(key="b").gold["correction"]
    assert right == {"words": "Los gatos duermen .", "operations": []}
    assert wrong["operations"] == [
        {"do": "edit", "word": 2, "text": "duermen", "causes": ["Number agreement"]}
    ]
