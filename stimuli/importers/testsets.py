"""The passages of one language pair, found by line number or by their place in a document."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from analysis.errors import ChoiceNeeded, remedy
from analysis.wording import first_few
from stimuli.importers.pending import PendingImport, PendingRow, same_language
from stimuli.models import CANARY_DOCUMENT, CANARY_START

# The source language and the target language, each empty if unknown.
Pair = tuple[str, str]
NO_PAIR = ("", "")


def pair_name(pair: Pair) -> str:
    return "-".join(pair) if all(pair) else ""


def pairs_agree(first: Pair, second: Pair) -> bool:
    return all(map(same_language, first, second))


def chosen_pairs(found: Collection[Pair], given: Pair, where: str) -> dict[Pair, Pair]:
    """Return the pairs to import, each with the pair to store. The user's picks among several."""
    if given == NO_PAIR:
        return {pair: pair for pair in found}
    if len(found) == 1:
        return dict.fromkeys(found, given)
    picked = {pair: given for pair in found if pairs_agree(pair, given)}
    if not picked:
        names = first_few(sorted(filter(None, map(pair_name, found))), 20)
        raise ChoiceNeeded(f"There is no {pair_name(given)} in {where}, only {names}.")
    return picked


def say_which_pair() -> str:
    return remedy(page="Say which under “Languages”.", command="Say which with --languages.")


class Entry(NamedTuple):
    """What it takes to find a passage."""

    key: str
    pair: Pair
    document: str
    position: int | None
    in_test_suite: bool


def entries_of(pending: PendingImport) -> list[Entry]:
    shared: dict[Pair, Pair] = {}
    entries = []
    for passage in pending.passages():
        pair = passage["source_language"], passage["target_language"]
        in_test_suite = "testsuite" in passage["attributes"]
        place = passage["document"], passage["position"]
        entries.append(Entry(passage["key"], shared.setdefault(pair, pair), *place, in_test_suite))
    return entries


class TestSet:
    """Its passages are named by their number, as in `12`, or `en-de:12` beside other language pairs."""

    def __init__(self, entries: Iterable[Entry], pair: Pair) -> None:
        self.pair = pair
        self.entries = {entry.key: entry for entry in entries if pairs_agree(entry.pair, pair)}
        self.numbered: dict[int, str] = {}
        self.by_place: dict[tuple[str, int | None], list[str]] = defaultdict(list)
        self._prefixes: set[str] = set()
        for key, entry in self.entries.items():
            prefix, _, number = key.rpartition(":")
            if number.isdecimal() and len(number) < 10 and prefix in ("", pair_name(entry.pair)):
                self.numbered[int(number)] = key
                self._prefixes.add(key.removesuffix(number))
            if entry.document:
                self.by_place[entry.document, entry.position].append(key)
        self.documents = {document for document, _ in self.by_place}

    def require_one_pair(self, name: str) -> None:
        """Refuse to go by number if several language pairs have the same numbers."""
        if len(self._prefixes) > 1:
            raise ChoiceNeeded(
                f"The collection has several language pairs, and {name} could be for any. {say_which_pair()}"
            )

    def prefix(self, pending: PendingImport, *, beside_others: bool) -> str:
        """Return what stands before the number in a new passage's name."""
        if self._prefixes:
            return min(self._prefixes)
        has_others = len(pending.scopes) > len(self.entries)
        if all(self.pair) and (beside_others or has_others):
            return f"{pair_name(self.pair)}:"
        return ""

    def lines(self) -> dict[int, str]:
        """Return the passages by line, from 1. As in WMT's text files, test suites take up no lines."""
        lines, skipped = {}, -1 if 0 in self.numbered else 0
        for number, key in sorted(self.numbered.items()):
            if self.entries[key].in_test_suite:
                skipped += 1
            else:
                lines[number - skipped] = key
        return lines


def is_canary(passage: PendingRow) -> bool:
    """Whether it is WMT's canary, or a marker like it: capitals that the reference repeats."""
    source = passage["source"]
    if passage["document"] == CANARY_DOCUMENT or source.startswith(CANARY_START):
        return True
    return source.isupper() and source == passage["reference"]
