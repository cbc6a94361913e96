"""Random edits, as changes to the model."""

from dataclasses import replace
from itertools import product
from string import ascii_lowercase
from typing import NamedTuple

from tests.surveys.random_edits.model import GROUPS, ITEMS, PLANNED, Draft, FollowUp, Option, Part, Place

# There are few, so that freed names are soon used again.
NAMES = {
    "question": "check tools uses order why gist trust doubt ease",
    "item": "a b c",
    "condition": "plain rough left",
    "group": "left right plain",
}


class Change(NamedTuple):
    """New values for some fields of one part, as one form sets them."""

    name: str | Place
    fields: dict

    def made_to(self, draft):
        return draft.changed(self.name, **self.fields)

    def is_sensible_in(self, draft):
        """Whether it says one thing, and leaves nothing wrong except a need for a removed option."""
        if self.name != "scale" and draft.users(self.name)[0] not in draft:
            return False
        after = self.made_to(draft)
        # An item with options of its own inherits a new key by code, which names no option of the model's.
        heirs = [place for place in after.of("wording") if after[place].options and not after[place].right]
        keeps_keys = all(draft.asked(place).right == after.asked(place).right for place in heirs)
        return keeps_keys and after.is_well_formed()


class Inventor:
    """Makes up edits. New labels are much alike, but differ by more than a slip."""

    def __init__(self, history):
        self.history = history
        self._words = (f"Answer{one * 2}{two * 2}" for one, two in product(ascii_lowercase, repeat=2))

    def change(self, kind, draft, chance, by_file=False):
        """Return a sensible change of this kind, if one is found."""
        self.draft, self.chance, self.by_file = draft, chance, by_file
        for _ in range(20):
            change = getattr(self, kind)()
            if change.is_sensible_in(draft) and change.made_to(draft) != draft:
                return change
        return None

    def _new_option(self):
        word = next(self._words)
        return Option(word, word)

    def _question_or_wording(self):
        question = self.chance.choice([*self.draft.of("question"), "gist", "trust"])
        if self.draft[question].stage != "read" or self.chance.random() < 0.4:
            return question
        return Place(question, self.chance.choice(ITEMS), self.chance.choice(["", "", *GROUPS.values()]))

    def _list(self):
        """Some part that can have options, and those that it has or inherits."""
        name = self._question_or_wording()
        if not isinstance(name, Place) and not self.draft[name].options:
            name = "scale"
        return name, list(self.draft.asked(name).options)

    def _with_options(self, name, options):
        part = self.draft[name]
        resets_codes = part.codes and len(options) != len(part.options)
        return Change(name, {"options": tuple(options)} | ({"codes": ()} if resets_codes else {}))

    def reorder(self):
        name, options = self._list()
        return self._with_options(name, self.chance.sample(options, len(options)))

    def add_option(self):
        name, options = self._list()
        ids = {option.id for option in options}
        former = [each for each in self.history.published_options(self.draft, name) if each.id not in ids]
        options.insert(
            self.chance.randint(0, len(options)), self.chance.choice([*former, self._new_option()])
        )
        return self._with_options(name, options)

    def remove_option(self):
        name, options = self._list()
        options.remove(self.chance.choice(options))
        return self._with_options(name, options)

    def replace_option(self):
        name, options = self._list()
        options[self.chance.randrange(len(options))] = self._new_option()
        return self._with_options(name, options)

    def reword_option(self):
        """Perhaps reverse the options too. In a file, only a slip in a long word counts as a rewording."""
        name, options = self._list()
        at = self.chance.randrange(len(options))
        old, published = options[at], dict(self.history.published_options(self.draft, name))
        if old.id not in published or (self.by_file and len(old.label) < 4):
            return Change(name, {})
        is_slip = self.by_file or self.chance.random() < 0.5
        options[at] = old._replace(label=f"{old.label}e" if is_slip else next(self._words))
        return self._with_options(name, options[:: self.chance.choice([1, -1])])

    def recode(self):
        name = self.chance.choice([name for name, part in self.draft.items() if part.key and part.options])
        count = len(self.draft[name].options)
        even = [(), range(count), range(count, 0, -1), range(-2, count - 2)]
        uneven = self.chance.sample(range(-3, 9), count)
        return Change(name, {"codes": tuple(self.chance.choice([*even, uneven]))})

    def join_or_leave_scale(self):
        name = self.chance.choice([name for name in self.draft.of("question") if name != "check"])
        options = list(self.draft["scale"].options)
        own = () if self.draft[name].options else tuple(self.chance.sample(options, len(options)))
        return Change(name, {"options": own} | ({"codes": ()} if self.draft[name].codes else {}))

    def change_kind(self):
        name = self.chance.choice(self.draft.of("question"))
        other = {"scale": "choice", "choice": "scale"}.get(self.draft[name].kind)
        return Change(name, {"kind": other} if other and name != "trust" else {})

    def set_key(self):
        name = self._question_or_wording()
        asked = self.draft.asked(name)
        right = self.chance.sample(asked.ids, len(asked.ids))
        if asked.kind != "ranking":
            right = sorted(right[: self.chance.choice([1, 1, 2])])
        if not isinstance(name, Place) and self.chance.random() < 0.15:
            right = []
        return Change(name, {} if tuple(right) == asked.right else {"right": tuple(right)})

    def set_follow_up(self):
        questions = {name: self.draft.asked(name) for name in self.draft.of("question")}
        later = [name for name, each in questions.items() if each.stage != "one" and name not in PLANNED]
        sources = [name for name, each in questions.items() if each.stage == "one" and each.kind != "ranking"]
        source = self.chance.choice(sources)
        after = FollowUp(
            source, frozenset(self.chance.sample(questions[source].ids, 2)[: self.chance.randint(1, 2)])
        )
        return Change(self.chance.choice(later), {"after": self.chance.choice([after, after, None])})

    def reword(self):
        return Change(self._question_or_wording(), {"text": f"{next(self._words)}?"})

    def rename(self):
        sort = self.chance.choice(["question", *NAMES])
        return Change(
            self.chance.choice(self.draft.of(sort)), {"key": self.chance.choice(NAMES[sort].split())}
        )

    def drop_wording(self):
        worded = [place for place in self.draft.of("wording") if self.draft[place] != Part("wording")]
        if not worded:
            return self.reword()
        return Change(self.chance.choice(worded), {"text": "", "options": (), "right": ()})

    def swap(self, draft, chance):
        one, other = chance.sample(draft.of(chance.choice(["question", *NAMES])), 2)
        steps = [(one, "spare"), (other, draft[one].key), (one, draft[other].key)]
        return [Change(name, {"key": key}) for name, key in steps]

    def with_new_question(self, draft, chance):
        """Return the draft with a question added, and its ID. A removed one's name brings that one back."""
        taken = {draft[name].key for name in draft.of("question")}
        key = chance.choice(
            [key for key in NAMES["question"].split() if key not in taken] or [next(self._words).lower()]
        )
        if former := self.history.former_question(draft, key):
            name, part = former[0], replace(former[1], right=(), after=None)
        else:
            name, kind = next(self._words), chance.choice(["scale", "choice", "multiple", "ranking"])
            own = tuple(self._new_option() for _ in range(chance.choice([0, 3, 3])))
            part = Part("question", key, chance.choice(["one", "two", "read"]), kind, f"{name}?", own)
        return Draft({**draft, name: part}), name

    def with_question_renamed_in_a_file(self, draft, name):
        """A file has only names, so this removes one question and adds another."""
        new, renamed = next(self._words), Draft()
        for old, part in draft.items():
            if old == name:
                renamed[new] = replace(part, key=new.lower())
            else:
                renamed[old._replace(question=new) if old in draft.wordings(name) else old] = part
        return renamed


def removable_questions(draft):
    needed = {part.after.question for part in draft.values() if part.after}
    return [name for name in draft.of("question") if name not in {*needed, *PLANNED, "why"}]
