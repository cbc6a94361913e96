"""Imagined participants' ways through a group's pages, by the rules that the page loop follows."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from analysis.spec.design import Answers, Design, Group, Question, ShownIf, Value
from surveys.review.taking.forms import Forms, by_column
from surveys.review.taking.guesses import Guess

# A page's position in the group's order, and a question's place on that page.
Spot = tuple[int, int]
# By a question's name, the test that its answer must meet for a follow-up to appear.
Aims = dict[str, ShownIf]


class Walk(NamedTuple):
    answers: Answers
    # For each position reached, the places of the questions shown.
    shown: dict[int, tuple[int, ...]]
    # The status that a page would have ended the study with, by its position. The walk goes on regardless.
    stops: dict[int, str]


class Tour(NamedTuple):
    """The walks that hold for some groups, whose pages have the same questions and tasks."""

    groups: list[Group]
    # The first is an attentive person's, who aims at no follow-up.
    walks: list[Walk]
    # The follow-ups that no walk could reach.
    unseen: list[Spot]


class Walker:
    def __init__(self, design: Design) -> None:
        self.design, self.forms = design, Forms(design)

    def tours(self) -> list[Tour]:
        known: list[tuple[list[object], Tour]] = []
        for group in self.design.groups:
            pages = [self.design.pages[index] for index in group.page_order]
            forms: list[object] = [*(page.questions for page in pages), *(page.task for page in pages)]
            if tour := next((tour for others, tour in known if others == forms), None):
                tour.groups.append(group)
            else:
                known.append((forms, self._explore(group)))
        return [tour for _, tour in known]

    def _explore(self, group: Group) -> Tour:
        """Walk until every follow-up has been aimed at: attentively, and then with wrong answers too."""
        asked = {
            (position, place): question
            for position, index in enumerate(group.page_order)
            for place, question in enumerate(self.design.pages[index].questions)
        }
        walks = [self.walk(group)]
        unseen = _unseen(asked, walks[0])
        for may_err in (False, True):
            untried = unseen
            while untried:
                aims, aimed_at = _aims(asked, untried)
                walk = self.walk(group, aims=aims, may_err=may_err)
                walks.append(walk)
                unseen = _unseen(unseen, walk)
                untried = [spot for spot in _unseen(untried, walk) if spot not in aimed_at]
        return Tour([group], walks, unseen)

    def walk(self, group: Group, seed: int = 0, aims: Aims | None = None, may_err: bool = False) -> Walk:
        """Answer every question shown: rightly where it has a key, and otherwise at random."""
        # One walk gives many wrong answers, each of which could be a person's only one.
        design = replace(self.design, attention_failures_allowed=None) if may_err else self.design
        order, chance = group.page_order, random.Random(seed)
        answers: dict[str, Value] = {}
        # Measures are worked out afterwards, so no later page can depend on one.
        measured: dict[str, Value] = {}
        walk, position = Walk(answers, {}, {}), 0
        while position < len(order):
            page = design.pages[order[position]]
            walk.shown[position] = page.shown(answers)
            for place in walk.shown[position]:
                question = page.questions[place]
                if choices := self._choices(question, aims, may_err):
                    given = measured if question.source == "measure" else answers
                    given.update(by_column(question, chance.choice(choices)))
            step = design.step_after(order, position, answers)
            if step.position == position:
                walk.stops[position] = step.status
            position = max(step.position, position + 1)
        answers.update(measured)
        return walk

    def _choices(self, question: Question, aims: Aims | None, may_err: bool) -> Sequence[Guess]:
        accepted = self.forms.question(question)
        choices = accepted.right or accepted.answers
        if not aims or question.name not in aims:
            return choices
        offered = accepted.answers if may_err and question.role != "screening" else choices
        return [each for each in offered if aims[question.name].met(by_column(question, each))] or choices


def _unseen(spots: Iterable[Spot], walk: Walk) -> list[Spot]:
    return [(position, place) for position, place in spots if place not in walk.shown.get(position, ())]


def _aims(asked: dict[Spot, Question], spots: list[Spot]) -> tuple[Aims, set[Spot]]:
    """Return the tests to meet on one walk, and the follow-ups among `spots` that they lead to.

    A follow-up that needs another answer than an earlier one of them waits for a later walk.
    """
    fills = {column.name: question for question in asked.values() for column in question.columns}
    aims: Aims = {}
    aimed_at = set()
    for spot in spots:
        needs: Aims = {}
        test = asked[spot].shown_if
        while test and (source := fills.get(test.columns[0])) and source.name not in needs:
            needs[source.name] = test
            test = source.shown_if
        if all(aims.get(name, test) == test for name, test in needs.items()):
            aims |= needs
            aimed_at.add(spot)
    return aims, aimed_at
