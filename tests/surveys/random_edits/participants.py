"""Participants who read the real pages, and answer by label."""

import re

from tests.surveys.random_edits.history import Person
from tests.surveys.random_edits.model import GROUPS, ITEMS, Place
from tests.surveys.random_edits.studyfile import translation
from tests.visitors import Visitor

PAGES = [("one", ""), ("two", ""), *(("read", item) for item in ITEMS)]
CONTROL = (
    r'<label><(?:input type="\w+"|select) name="(\w+)"(?: value="(.*?)")?.*?<span dir="auto">(.*?)</span>'
)


class Taker:
    def __init__(self, study, version):
        self.visitor = Visitor(study).submit()
        stored = self.visitor.participant
        [group] = [group for group in GROUPS if version.draft[group].key == stored.group]
        self.person = Person(stored.code, group, version)
        self.pages = list(PAGES)

    def go_on(self, chance, pages):
        for _ in range(pages):
            if self.pages:
                self._answer_page(chance)
            while self.pages and not self._expected():
                self.pages.pop(0)
        self.person.finished = not self.pages
        assert bool(self.visitor.form.hidden) != self.person.finished

    def _expected(self):
        """The questions that the next page should show, given this person's version and answers."""
        stage, item = self.pages[0]
        here = {at: each for at, each in self.person.asked.items() if (each.stage, at.item) == (stage, item)}
        return {at: each for at, each in here.items() if self._meets(each.after)}

    def _meets(self, after):
        return not after or not after.options.isdisjoint(self.person.chose[Place(after.question)])

    def _answer_page(self, chance):
        html, expected = self.visitor.html, self._expected()
        _, item = self.pages.pop(0)
        assert not item or translation(item, GROUPS[self.person.group]) in html
        shown = re.findall(r"<legend[^>]*>(.*?)</legend>(.*?)</fieldset>", html, re.S)
        assert [text for text, _ in shown] == [asked.text for asked in expected.values()]
        values = {}
        for (place, asked), (_, fieldset) in zip(expected.items(), shown, strict=True):
            controls = {label: (name, value) for name, value, label in re.findall(CONTROL, fieldset)}
            assert list(controls) == [option.label for option in asked.options]
            chosen = self.person.chose[place] = _choose(place, asked, chance)
            for rank, option in enumerate(chosen, 1):
                name, value = controls[asked.label_of[option]]
                values.setdefault(name, []).append(rank if asked.kind == "ranking" else value)
        self.visitor.submit(**values)


def _choose(place, asked, chance):
    is_attentive = asked.right and chance.random() < (0.8 if place.question == "check" else 0.4)
    if asked.kind not in ("multiple", "ranking"):
        return (chance.choice(asked.right if is_attentive else asked.ids),)
    if is_attentive:
        return asked.right
    shuffled = chance.sample(asked.ids, len(asked.ids))
    return tuple(shuffled if asked.kind == "ranking" else sorted(shuffled[: chance.randint(1, 2)]))
