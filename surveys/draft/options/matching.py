"""Which options a newly typed or loaded list of labels holds. Position never decides."""

import functools
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from analysis.spec.design import unused_identity
from analysis.spec.identities import option_identities
from surveys.draft.options.worded import Choice
from surveys.models import Question, Study

# In a shorter word, one letter too often makes another word.
SHORTEST_MISSPELT = 5
SHORTEST_WITH_WRONG_LETTER = 8
# One of these, put into a word, negates it in Turkish.
NEGATING_LETTERS = "m"

Choices = tuple[Choice, ...]


class PublishedOptions:
    """The lists of options that a study's versions offered. They are read when first needed."""

    def __init__(self, study: Study) -> None:
        self._study = study

    @functools.cached_property
    def _lists(self) -> dict[tuple[str, str], dict[Choices, None]]:
        lists: dict[tuple[str, str], dict[Choices, None]] = defaultdict(dict)
        for version in self._study.versions.order_by("-number"):
            for page in version.design.pages:
                for question in page.questions:
                    if question.options and not question.source:
                        named = zip(question.options, option_identities(question.options), strict=True)
                        choices = tuple(Choice(each.code, identity, each.label) for each, identity in named)
                        lists[question.identity, page.item_identity][choices] = None
                        lists[question.identity, ""][choices] = None
        return lists

    def of(self, questions: Iterable[Question], item: str = "") -> Iterator[Choices]:
        """Yield each question's lists, the latest first, in the item with this identity or in any."""
        for question in questions:
            yield from self._lists.get((question.identity, item), ())


class Match(NamedTuple):
    # One for each label.
    identities: list[str]
    # The options that no label accounts for, and the labels that may be their rewordings.
    gone: list[Choice]
    unclear: list[str]


def match_options(
    labels: Sequence[str],
    previous: Sequence[Choice],
    published: Iterable[Choices],
    reworded: Mapping[str, str] | None = None,
) -> Match:
    """Identify each label as one of the `previous` options, a published one or a new one.

    `reworded` gives, for some labels, the identity of the option that the researcher says each one rewords.
    `gone` and `unclear` are as they were before that was taken into account.
    """
    found: dict[int, str] = {}
    _match_labels(labels, previous, found)
    if len(found) == len(labels):
        return Match([found[index] for index in range(len(labels))], [], [])
    lists: list[Sequence[Choice]] = list(published)
    for choices in lists:
        _match_labels(labels, choices, found)
    for choices in (previous, *lists[:1]):
        _match_spellings(labels, choices, found)

    gone = [choice for choice in previous if choice.identity not in found.values()]
    unclear = [label for index, label in enumerate(labels) if gone and index not in found]
    free = {choice.identity for choice in gone}
    used = {choice.identity for choice in chain(previous, *lists)}
    for index, label in enumerate(labels):
        if index not in found:
            said = (reworded or {}).get(label, "")
            found[index] = said if said in free else unused_identity(label, used)
            free.discard(said)
            used.add(found[index])
    return Match([found[index] for index in range(len(labels))], gone, unclear)


def _match_labels(labels: Sequence[str], choices: Sequence[Choice], found: dict[int, str]) -> None:
    taken = set(found.values())
    free = defaultdict(list)
    for choice in choices:
        if choice.identity not in taken:
            free[choice.label].append(choice.identity)
    for index, label in enumerate(labels):
        if index not in found and free[label]:
            found[index] = free[label].pop(0)


def _match_spellings(labels: Sequence[str], choices: Sequence[Choice], found: dict[int, str]) -> None:
    """Match a label to the only option that it could be a correction of, if no other label could be."""
    taken = set(found.values())
    fixes = [
        (index, choice.identity)
        for index, label in enumerate(labels)
        if index not in found
        for choice in choices
        if choice.identity not in taken and is_spelling_fix(choice.label, label)
    ]
    for index, identity in fixes:
        if sum(other == index or same == identity for other, same in fixes) == 1:
            found[index] = identity


def is_spelling_fix(old: str, new: str) -> bool:
    """Whether two labels differ only in case, spacing, a final stop or one slip in one long word."""
    before, after = _words(old), _words(new)
    if len(before) != len(after):
        return False
    differing = [pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]]
    return not differing or (len(differing) == 1 and _is_slip(*sorted(differing[0], key=len)))


def _words(label: str) -> list[str]:
    return unicodedata.normalize("NFC", label).lower().replace("’", "'").removesuffix(".").split()


def _is_slip(shorter: str, longer: str) -> bool:
    # In a script without letter case, one character can be a whole word.
    is_spelt = all(letter.islower() for letter in shorter + longer)
    at = next((index for index, letter in enumerate(shorter) if letter != longer[index]), len(shorter))
    # A word's start can turn its sense, as in “atypical” and “macroscopic”.
    if not is_spelt or len(longer) < SHORTEST_MISSPELT or at == 0:
        return False
    if len(shorter) < len(longer):
        return shorter[at:] == longer[at + 1 :] and longer[at] not in NEGATING_LETTERS
    if shorter[at : at + 2] == longer[at : at + 2][::-1] and shorter[at + 2 :] == longer[at + 2 :]:
        return True
    return len(longer) >= SHORTEST_WITH_WRONG_LETTER and at > 2 and shorter[at + 1 :] == longer[at + 1 :]
