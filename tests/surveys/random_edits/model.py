"""What a researcher means by a study. It names parts and options by IDs that the product never sees."""

from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import NamedTuple

# Each group's condition, and each block's stages.
GROUPS = {"left": "plain", "right": "rough"}
STAGES = {"start": ("one", "two"), "main": ("read",)}
ITEMS = ("a", "b")
# The plan names these questions, and one option of `tools`.
PLANNED = ("check", "tools", "gist", "trust")
PLANNED_OPTION = "Friend"


class Option(NamedTuple):
    id: str
    label: str


class Place(NamedTuple):
    """Where a question is asked. It is also the ID of an item's wording, for one condition or for all."""

    question: str
    item: str = ""
    condition: str = ""


class FollowUp(NamedTuple):
    question: str
    options: frozenset[str]


@dataclass(frozen=True)
class Part:
    """A question, scale, wording, item, condition or group."""

    sort: str
    key: str = ""
    stage: str = ""
    kind: str = ""
    text: str = ""
    # A question that has none uses the scale.
    options: tuple[Option, ...] = ()
    codes: tuple[int, ...] = ()
    # The right options' IDs: sorted, or a ranking's from first to last.
    right: tuple[str, ...] = ()
    after: FollowUp | None = None

    @property
    def ids(self):
        return [option.id for option in self.options]

    @property
    def code_of(self):
        return dict(zip(self.ids, self.codes or range(1, len(self.ids) + 1), strict=False))

    @property
    def label_of(self):
        return dict(self.options)


def options(labels):
    return tuple(Option(label, label) for label in labels.split())


class Draft(dict):
    """Parts by ID, with questions in the order asked. An edit makes a new draft."""

    def __missing__(self, place):
        assert isinstance(place, Place)
        return Part("wording")

    def of(self, sort):
        return [name for name, part in self.items() if part.sort == sort]

    def wordings(self, question):
        return [place for place in self.of("wording") if place.question == question]

    def users(self, name):
        """The questions that a part's options are for."""
        if name == "scale":
            return [question for question in self.of("question") if not self[question].options]
        return [name.question if isinstance(name, Place) else name]

    def place(self, question, item, group):
        return Place(question, item, GROUPS[group]) if self[question].stage == "read" else Place(question)

    def places(self):
        every = product(self.of("question"), ITEMS, GROUPS)
        return list(dict.fromkeys(self.place(*each) for each in every))

    def asked(self, name):
        """A question or place with all that it inherits."""
        if name == "scale":
            return self[name]
        place = name if isinstance(name, Place) else Place(name)
        asked = self[place.question]
        if not asked.options:
            asked = replace(asked, options=self["scale"].options, codes=self["scale"].codes)
        for wording in (self[place._replace(condition="")], self[place]):
            own = {field: getattr(wording, field) for field in ("text", "options", "right")}
            asked = replace(asked, **{field: value for field, value in own.items() if value})
        return asked

    def changed(self, name, **fields):
        part = self[name]
        if "options" in fields and "codes" not in fields and self._codes_move(name, fields["options"]):
            fields["codes"] = tuple(part.code_of[option.id] for option in fields["options"])
        return Draft({**self, name: replace(part, **fields)})

    def _codes_move(self, name, new):
        """Uneven codes move with reordered options, unless items have options of their own."""
        is_uneven = len({after - before for before, after in pairwise(self[name].codes)}) > 1
        is_shared = any(self[place].options for user in self.users(name) for place in self.wordings(user))
        return is_uneven and not is_shared and set(self[name].ids) == {option.id for option in new}

    def without(self, question):
        gone = [question, *self.wordings(question)]
        return Draft({name: part for name, part in self.items() if name not in gone})

    def seen(self):
        """All that cannot change unasked. Names, codes, right answers and the order of options can."""
        asked = [(place, self.asked(place)) for place in self.places()]
        asked.sort(key=lambda each: each[1].stage)
        return [(place, each.kind, each.text, set(each.options), each.after) for place, each in asked]

    def _askings(self):
        return [self.asked(name) for name in (*self.of("question"), *self.of("wording"))]

    def lacks_a_needed_option(self):
        needs = [(asked, asked.right) for asked in self._askings()]
        for asked in self._askings():
            if asked.after and asked.after.question in self:
                needs.append((self.asked(asked.after.question), asked.after.options))
        needs.append((self["tools"], [PLANNED_OPTION]))
        return any(not set(needed) <= set(asked.ids) for asked, needed in needs)

    def is_well_formed(self):
        names = [(part.sort, part.key) for part in self.values() if part.key]
        keyed = ["check", "gist", *(place.question for place in self.of("wording") if self[place].right)]
        return (
            len(set(names)) == len(names)
            and all(self[question].right for question in keyed)
            and all(map(self._can_be_asked, self._askings()))
        )

    def _can_be_asked(self, asked):
        count = len(asked.options)
        if asked.kind == "ranking":
            key_fits = len(asked.right) in (0, count)
        else:
            key_fits = not set(asked.ids) <= set(asked.right)
        has_source = not asked.after or asked.after.question in self
        return key_fits and has_source and 2 <= count <= 7 and len(asked.codes) in (0, count)


def _question(key, stage, kind, labels="", **more):
    return Part("question", key, stage, kind, f"About {key}?", options(labels), **more)


FIRST_DRAFT = Draft(
    {
        "scale": Part("scale", "agreement", options=options("Never Seldom Often Always")),
        **{key: Part("condition", key) for key in GROUPS.values()},
        **{key: Part("group", key) for key in GROUPS},
        **{key: Part("item", key) for key in ITEMS},
        "check": _question("check", "one", "scale", right=("Often",)),
        "tools": _question("tools", "one", "multiple", "App Paper Friend", right=("App", "Friend")),
        "uses": _question("uses", "one", "choice", "Yes No Unsure", codes=(1, 2, 99)),
        "order": _question("order", "two", "ranking", "Low Mid High", right=("High", "Low", "Mid")),
        "why": _question("why", "two", "scale", after=FollowUp("uses", frozenset({"Yes", "Unsure"}))),
        "gist": _question("gist", "read", "choice", "Rain Sun Snow", right=("Rain",)),
        "trust": _question("trust", "read", "scale"),
        Place("gist", "a", "rough"): Part("wording", right=("Sun",)),
        Place("gist", "b"): Part("wording", options=options("Hail Rain Fog"), right=("Fog",)),
    }
)
