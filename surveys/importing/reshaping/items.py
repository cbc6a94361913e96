"""Which of the study's items a file's name for one stands for."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from analysis.spec.design import Design
from analysis.tables import fold, is_missing

NUMBER = re.compile(r"\d+")


def plain(name: str) -> str:
    """Return a name without what spreadsheets add to numbers or take from them: i01 is i1, and 2.0 is 2."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"^(\d+)\.0$", r"\1", fold(name)))


def has_word(name: str, word: str) -> bool:
    """Whether a folded name is the word, or has it at either end."""
    return name == word or name.startswith(f"{word}_") or name.endswith(f"_{word}")


class ItemFinder:
    """Finds items by their key, else by their passage's key, else by a number that is in both names."""

    def __init__(self, designs: Iterable[Design], values: Collection[str], chosen: Mapping[str, str]) -> None:
        self.blocks: dict[str, str] = {}
        passages: dict[tuple[str, str], None] = {}
        for page in (page for design in designs for page in design.pages if page.item):
            self.blocks[page.item] = fold(page.block)
            passages[page.item, page.stimulus.passage if page.stimulus else ""] = None
        self.by_key = _indexed((plain(item), item) for item in self.blocks)
        self.by_passage = _indexed((plain(passage), item) for item, passage in passages if passage)
        self.by_ending = _indexed(
            (part, item)
            for item in self.blocks
            for part in (plain(item).partition("_")[2], plain(item).rpartition("_")[0])
            if part and not part.isdigit()
        )
        self.by_number = _indexed((_number(item), item) for item in self.blocks if _number(item))
        self.chosen = chosen
        self.renamed = {value: self._as_chosen(value) for value in dict.fromkeys(map(str.strip, values))}
        # Numbers count only if they explain every name. Otherwise the file may count from 0, or have fillers.
        names = [name for value, name in self.renamed.items() if not is_missing(value)]
        alike = len({NUMBER.sub("#", plain(name)) for name in names}) == 1
        if not (alike and all(_number(name) in self.by_number for name in names)):
            self.by_number = {}

    def find(self, value: str, phase: str = "") -> list[str]:
        """Return the items that it may be. A phase that names a block, or is part of a key, narrows them."""
        name = self.renamed[value]
        exact = [name] if name in self.blocks else self.by_key.get(plain(name), [])
        loose = (
            self.by_passage.get(plain(name))
            or self.by_ending.get(plain(name))
            or self.by_number.get(_number(name), [])
        )
        in_phase = [
            item
            for item in dict.fromkeys(exact + loose)
            if phase and (self.blocks[item] == phase or has_word(fold(item), phase))
        ]
        return [item for item in in_phase if item in exact] or in_phase or exact or loose

    def inexact(self) -> list[str]:
        """Return the file's names that are not the study's own."""
        return [value for value in self.renamed if not is_missing(value) and plain(value) not in self.by_key]

    def _as_chosen(self, value: str) -> str:
        if value in self.chosen:
            return self.chosen[value]
        for theirs, ours in self.chosen.items():
            before, star, after = map(re.escape, fold(theirs).partition("*"))
            if not star and plain(theirs) == plain(value):
                return ours
            if star and (match := re.fullmatch(f"{before}(.+){after}", fold(value))):
                return ours.replace("*", match[1])
        return value


def _number(name: str) -> str:
    numbers = NUMBER.findall(plain(name))
    return numbers[0] if len(numbers) == 1 else ""


def _indexed(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for name, item in pairs:
        index[name].append(item)
    return dict(index)
