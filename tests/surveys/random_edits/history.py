"""What was published and what people chose, and what the manual says that this amounts to."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tests.surveys.random_edits.model import GROUPS, Draft, Part, Place


class Version(NamedTuple):
    number: int
    cohort: int
    draft: Draft


@dataclass
class Person:
    code: str
    group: str
    version: Version
    # The IDs of the options chosen: sorted, or a ranking's from first to last.
    chose: dict[Place, tuple[str, ...]] = field(default_factory=dict)
    finished: bool = False
    # The person's questions, with the right answers that judge them.
    asked: dict[Place, Part] = field(init=False)

    def __post_init__(self):
        draft = self.version.draft
        own = [place for place in draft.places() if place.condition in ("", GROUPS[self.group])]
        self.asked = {place: draft.asked(place) for place in own}

    def is_right(self, place):
        asked, chosen = self.asked[place], self.chose[place]
        return chosen == asked.right if asked.kind in ("multiple", "ranking") else chosen[0] in asked.right

    @property
    def is_analyzed(self):
        return self.finished and self.is_right(Place("check"))

    def take_keys_of(self, draft):
        for place, old in self.asked.items():
            if place.question in draft and compares(old, draft.asked(place)):
                self.asked[place] = replace(old, right=_corrected_key(old, draft.asked(place)))


def compares(old, new):
    return old.kind != "ranking" or set(old.ids) == set(new.ids)


def _corrected_key(old, new):
    """A key that this person could not have met, or that only lost a removed option, corrects nothing."""
    offered = tuple(option for option in new.right if option in old.ids)
    remaining = tuple(option for option in old.right if option in new.ids)
    return old.right if new.right and offered in ((), remaining) else offered


@dataclass
class History:
    versions: list[Version] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)

    @property
    def current(self):
        return self.versions[-1]

    @property
    def pooled(self):
        return [person for person in self.people if person.version.cohort == self.current.cohort]

    def must_choose(self, draft):
        """Whether publishing must ask. A change that a version has been pooled across is settled."""
        if not self.pooled:
            return False
        taken, current = self.pooled[-1].version.draft.seen(), self.current.draft.seen()
        return draft.seen() not in (taken, current)

    def newest(self, place):
        drafts = (version.draft for version in reversed(self.versions))
        return next(draft.asked(place) for draft in drafts if place.question in draft)

    def names(self):
        """Each part's newest published name. One that was removed gives way to any that took its name."""
        names, used = {"": ""}, set()
        for version in reversed(self.versions):
            for name, part in version.draft.items():
                if part.key and name not in names:
                    key = part.key
                    while (part.sort, key) in used:
                        key += f"_v{version.number}"
                    names[name] = key
                    used.add((part.sort, key))
        return names

    def published_options(self, draft, name):
        """The options that people could have been offered where this part's options are."""
        item = name.item if isinstance(name, Place) else ""
        found = {}
        for version in self.versions:
            for place in version.draft.places():
                if place.question in draft.users(name) and item in ("", place.item):
                    found |= dict.fromkeys(version.draft.asked(place).options)
        return list(found)

    def former_question(self, draft, key):
        """The ID and last form of the published question that a new one of this name would be again."""
        for version in reversed(self.versions):
            for name in version.draft.of("question"):
                if version.draft[name].key == key and name not in draft:
                    return name, version.draft[name]
        return None
