"""Collects differences, and merges those that several pages repeat."""

from collections import defaultdict
from typing import NamedTuple

from analysis.spec.differences.outlines import Outline
from analysis.wording import first_few

MOST_NAMED = 3


class Difference(NamedTuple):
    # Such as “block main › stage rate › question trust”, under the new design's names.
    place: str
    # Added, removed, renamed, or the name of what was edited.
    what: str
    before: str = ""
    after: str = ""
    # Whether participants saw it or went through it.
    seen: bool = True
    # Whether it changes what counts as right.
    is_key: bool = False
    # Whether it keeps earlier answers from being pooled: a removed option's, or else all of a question's.
    unmatched: bool = False


class Place(NamedTuple):
    """Keys in the new design, and then the words for a part inside them."""

    block: str = ""
    stage: str = ""
    item: str = ""
    condition: str = ""
    part: str = ""

    def of(self, part: str) -> "Place":
        return Place(self.block, self.stage, self.item, self.condition, part)


class _Spread:
    """The items and conditions in which one difference was met, in order."""

    def __init__(self) -> None:
        self.items: dict[str, None] = {}
        self.conditions: dict[str, None] = {}


class Notes:
    def __init__(self, new: Outline) -> None:
        self._new = new
        self._spreads: dict[tuple[str, str, Difference], _Spread] = defaultdict(_Spread)
        # The old and new key of each renamed question met so far.
        self.renamed_questions: set[tuple[str, str]] = set()

    def add(
        self,
        place: Place,
        what: str,
        before: str = "",
        after: str = "",
        *,
        seen: bool = True,
        is_key: bool = False,
        unmatched: bool = False,
    ) -> None:
        difference = Difference(place.part, what, before, after, seen, is_key, unmatched)
        spread = self._spreads[place.block, place.stage, difference]
        spread.items[place.item] = spread.conditions[place.condition] = None

    def add_if_renamed(self, place: Place, old_key: str, new_key: str) -> None:
        if old_key != new_key:
            self.add(place, "renamed", old_key, new_key, seen=False)

    def differences(self) -> list[Difference]:
        found = []
        for (block, stage, difference), spread in self._spreads.items():
            steps = [block and f"block {block}", stage and f"stage {stage}"]
            steps.append(_some("item", spread.items, self._new.items_by_block[block]))
            steps.append(_some("condition", spread.conditions, self._new.conditions_by_block[block]))
            steps.append(difference.place)
            found.append(difference._replace(place=" › ".join(filter(None, steps)) or "study"))
        return found


def _some(noun: str, met: dict[str, None], every: set[str]) -> str:
    """Name the items or conditions met, unless they are all that the block has."""
    names = [name for name in met if name]
    if not names or met.keys() >= every:
        return ""
    return f"{noun}{'s' if len(names) > 1 else ''} {first_few(names, MOST_NAMED)}"
