"""One sentence's suggestions as a table of whole-number scores, and the lookup in it.

The task's `lookup.js` is the same lookup for the browser: change them together.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from stimuli.suggestions.words import PATTERNS, gap, is_mark, lowered, split

NOWHERE = -1
JUMPS = range(-6, 11)
FARTHEST = 20
WORDS_SUGGESTED = 5
LOOKUP_RULES = {**PATTERNS, "firstJump": JUMPS[0], "farthest": FARTHEST, "wordsSuggested": WORDS_SUGGESTED}


class SuggestionTable(Struct):
    source: str
    # A word, the place in the source of the word that it translates (or NOWHERE), and its score.
    entries: list[tuple[Annotated[str, Meta(min_length=1)], int, int]]
    # What each word gains after the last word typed, and after the last two.
    links: dict[str, dict[str, int]]
    # What an entry gains by its distance from the place last translated, for each of JUMPS.
    jumps: Annotated[tuple[int, ...], Meta(min_length=len(JUMPS), max_length=len(JUMPS))]
    # What it gains for each word between its place and the number of words typed.
    drift: int
    # What it gains if its place has been translated, and if its word has been typed.
    covered: int
    repeated: int
    capital: bool


class State(NamedTuple):
    """The words typed so far, and the places in the source that they translate."""

    words: tuple[str, ...] = ()
    places: tuple[int, ...] = ()

    @property
    def last(self) -> str:
        return self.words[-1] if self.words else ""

    @property
    def contexts(self) -> tuple[str, str]:
        """The last word typed and the last two, as the keys of a table's `links`."""
        return self.last, " ".join(("", "", *self.words)[-2:])

    @property
    def place(self) -> int:
        """The place last translated, or -1 before the first."""
        return self.places[-1] if self.places else -1


class SuggestionLookup:
    """Finds suggestions in a table. An entry is known by its index, and its key is its word in lower case."""

    def __init__(self, table: SuggestionTable) -> None:
        self.table = table
        self.words = [word for word, _place, _score in table.entries]
        self.keys = lowered(self.words)
        self.by_key: dict[str, list[int]] = defaultdict(list)
        self._by_start: dict[str, list[int]] = defaultdict(list)
        for index, key in enumerate(self.keys):
            self.by_key[key].append(index)
            self._by_start[key[0]].append(index)
        self._states: dict[tuple[str, ...], State] = {(): State()}
        self._phrases: dict[tuple[State, int], list[str]] = {}

    def suggest(self, typed: str, most: int, accepted: bool = False) -> list[list[str]]:
        """Return up to `most` suggestions for what follows `typed`, best first.

        Each is the pieces that it would add: the rest of a word, then whole words. `accepted` says that a
        suggestion was just taken, so the last word is finished.
        """
        words = split(typed)
        unfinished = words and not accepted and typed.endswith(words[-1]) and not is_mark(words[-1])
        begun = words.pop() if unfinished else ""
        state, start = self._state(tuple(lowered(words))), begun.lower()
        fitting = [index for index in self._by_start[start[:1]] if self.keys[index].startswith(start)]
        ranked = self._ranked(state, fitting if start else range(len(self.keys)))
        spaced = bool(words) and not typed.removesuffix(begun).endswith(words[-1])
        return list(islice(self._suggestions(state, ranked, begun, spaced), most))

    def _suggestions(self, state: State, ranked: list[int], begun: str, spaced: bool) -> Iterator[list[str]]:
        """Yield a suggestion for each distinct word among the `ranked` entries.

        `begun` is the part of a word typed so far, and `spaced` says that a space was typed before it.
        """
        seen = set()
        for index in ranked:
            word, key = self.words[index], self.keys[index]
            # A mark such as a comma cannot follow a space.
            if key in seen or (spaced and not gap("x", key)):
                continue
            seen.add(key)
            if self.table.capital and all(map(is_mark, state.words)):
                word = word[0].upper() + word[1:]
            first = word[len(begun) :] if begun or spaced else gap(state.last, key) + word
            pieces = [first] if first else []
            pieces += self._phrase(state, index)
            if pieces:
                yield pieces

    def _phrase(self, start: State, first: int) -> list[str]:
        """Return the likeliest words to follow the entry `first`, each with the space before it."""
        if (start, first) not in self._phrases:
            state, pieces = self._after(start, first), []
            for _ in range(WORDS_SUGGESTED - 1):
                linked = self.table.links.get(state.last, ())
                ranked = self._ranked(state, (index for key in linked for index in self.by_key[key]))
                if not ranked:
                    break
                best = ranked[0]
                pieces.append(gap(state.last, self.keys[best]) + self.words[best])
                state = self._after(state, best)
            self._phrases[start, first] = pieces
        return self._phrases[start, first]

    def _state(self, words: tuple[str, ...]) -> State:
        """Return the state after these words, keeping those along the way for the next keystroke."""
        if words not in self._states:
            state = State()
            for end in range(1, len(words) + 1):
                state = self._states.get(words[:end]) or self.reading(state, words[end - 1])
                self._states[words[:end]] = state
        return self._states[words]

    def reading(self, state: State, word: str) -> State:
        """Return the state after a typed word, which is taken for its best entry if it has any."""
        ranked = self._ranked(state, self.by_key.get(word, ()))
        return self._after(state, ranked[0]) if ranked else State((*state.words, word), state.places)

    def _after(self, state: State, index: int) -> State:
        """Return the state after the entry at `index` is typed."""
        place = self.table.entries[index][1]
        places = state.places if place == NOWHERE else (*state.places, place)
        return State((*state.words, self.keys[index]), places)

    def _ranked(self, state: State, indexes: Iterable[int]) -> list[int]:
        """Return these entries, sorted with the best to come next first."""
        table, keys, here, count = self.table, self.keys, state.place, len(state.words)
        after_one, after_two = (table.links.get(context, {}) for context in state.contexts)
        by_place, typed = {NOWHERE: 0}, set(state.words)
        scored = []
        for index in indexes:
            _, place, score = table.entries[index]
            if place not in by_place:
                jump = min(max(place - here, JUMPS[0]), JUMPS[-1]) - JUMPS[0]
                by_place[place] = (
                    table.jumps[jump]
                    + table.drift * min(abs(place - count), FARTHEST)
                    + table.covered * (place in state.places)
                )
            key = keys[index]
            score += by_place[place] + after_one.get(key, 0) + after_two.get(key, 0)
            scored.append((-score - table.repeated * (key in typed), index))
        return [index for _, index in sorted(scored)]
