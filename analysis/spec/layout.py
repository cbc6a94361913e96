"""Where a plan's names are found in what one group of one version was asked. It needs no data."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from analysis.spec.design import Design, Group, Question, option_column
from analysis.spec.plan import COUNTS, DETECTION_KINDS, Plan, Score

DEEPEST_SCORE = 20
MOST_LEVELS = 12
# Columns of participants.csv that a score may read.
RECORDS = ("seconds", "pastes", "focus_losses", "text_altered")


class Cell(NamedTuple):
    """One asking of a question, or a column that no question fills, such as one that an analyst added."""

    column: str
    item: str = ""
    condition: str = ""
    page: int = 0
    question: Question | None = None


class Scope(NamedTuple):
    """The trials that count. None means all."""

    items: frozenset[str] | None = None
    conditions: frozenset[str] | None = None
    # Attributes, each with the values that it may have.
    having: frozenset[tuple[str, frozenset[str]]] = frozenset()

    def narrowed(
        self, items: Iterable[str] = (), conditions: Iterable[str] = (), having: Iterable[str] = ()
    ) -> "Scope":
        values = defaultdict(set)
        for name, value in map(split_trait, having):
            values[name].add(value)
        limits = self.having | {(name, frozenset(found)) for name, found in values.items()}
        return Scope(_both(self.items, items), _both(self.conditions, conditions), limits)

    def inside(self, score: Score) -> "Scope":
        # A score of one item stays at that item, so that it can be subtracted from every other.
        scope = Scope(frozenset([score.item]), self.conditions) if score.item else self
        return scope.narrowed(score.items, score.conditions, score.having)

    @classmethod
    def at(cls, trial: Cell) -> "Scope":
        return cls(frozenset([trial.item]), frozenset([trial.condition]))


EVERYTHING = Scope()


def split_trait(trait: str) -> tuple[str, str]:
    name, _, value = trait.partition("=")
    return name.strip(), value.strip()


def _both(outer: frozenset[str] | None, inner: Iterable[str]) -> frozenset[str] | None:
    keys = frozenset(inner)
    return outer if not keys else keys if outer is None else outer & keys


def usable_scores(plan: Plan) -> dict[str, Score]:
    """Those neither circular nor nested too deep. Within a score, its own name means the question."""
    keys = {score.key for score in plan.scores}
    usable: dict[str, Score] = {}
    for _ in range(DEEPEST_SCORE):
        usable = {s.key: s for s in plan.scores if (set(s.inputs) & keys) - {s.key} <= usable.keys()}
    return usable


class Layout:
    def __init__(
        self, version: int, design: Design, group: Group, plan: Plan, columns: Container[str]
    ) -> None:
        self.version, self.design, self.group = version, design, group
        self.scores = usable_scores(plan)
        self._columns = columns
        self._rank = {index: rank for rank, index in enumerate(group.page_order)}
        self._pages = {index: design.pages[index] for index in self._rank if not design.pages[index].practice}
        self.conditions = list(dict.fromkeys(p.condition for p in self._pages.values() if p.condition))
        self.items = list(dict.fromkeys(page.item for page in self._pages.values() if page.item))
        self.asked: list[tuple[Cell, Question]] = []
        self._named: dict[str, list[Cell]] = defaultdict(list)
        self._found: dict[tuple[str, Scope], list[Cell]] = {}
        for index, page in self._pages.items():
            for question in page.questions:
                self._add(Cell(question.name, page.item, page.condition, index, question), question)

    def _add(self, cell: Cell, question: Question) -> None:
        self.asked.append((cell, question))
        names = dict.fromkeys([question.key, question.name], cell)
        for column in question.columns:
            if column.option and column.name != question.name:
                own = cell._replace(column=column.name)
                names |= dict.fromkeys([column.name, option_column(question.key, column.option.code)], own)
        for name, found in names.items():
            self._named[name].append(found)

    @property
    def shuffled(self) -> bool:
        return bool(self.shuffled_pages)

    @cached_property
    def shuffled_pages(self) -> list[int]:
        runs = (run for run in self.group.runs if run.shuffle and len(run.trials) > 1)
        return [page for run in runs for trial in run.trials for page in trial]

    def answers(self, name: str, scope: Scope = EVERYTHING) -> list[Cell]:
        """The cells of a question or column. One asked outside any item or condition holds in them all."""
        if name not in self._named:
            self._named[name] = self._added(name)
        cells = self._named[name]
        if scope.conditions is not None:
            if any(cell.condition for cell in cells):
                cells = [cell for cell in cells if cell.condition in scope.conditions]
            elif scope.conditions.isdisjoint(["", *self.conditions]):
                return []
        if scope.items is not None and any(cell.item for cell in self._named[name]):
            cells = [cell for cell in cells if cell.item in scope.items]
        for attribute, values in scope.having:
            cells = [
                cell for cell in cells if not cell.item or self.attributes(cell).get(attribute) in values
            ]
        return cells

    def attributes(self, cell: Cell) -> dict[str, str]:
        stimulus = self.design.pages[cell.page].stimulus
        return stimulus.attributes if stimulus else {}

    def _added(self, name: str) -> list[Cell]:
        cells = {}
        for index, page in self._pages.items():
            if page.item and (column := f"{page.item}_{name}") in self._columns:
                cells[column] = Cell(column, page.item, page.condition, index)
        practice = (q.name for page in self.design.pages if page.practice for q in page.questions)
        known = name in RECORDS or (name in self._columns and name not in practice)
        return list(cells.values()) or ([Cell(name, page=next(iter(self._rank), 0))] if known else [])

    def keyed(self, names: list[str], scope: Scope, roles: Container[str]) -> list[tuple[Cell, Question]]:
        """The named questions that have an answer key or, with no names, those in the given roles."""
        usual = (q.key for _, q in self.asked if q.role in roles and q.source != "measure")
        names = names or list(dict.fromkeys(usual))
        cells = {cell.column: cell for name in names for cell in self.answers(name, scope)}
        return [(cell, cell.question) for cell in cells.values() if cell.question and cell.question.has_key]

    def scored(self, score: Score, scope: Scope) -> list[tuple[Cell, Question]]:
        return self.keyed(score.questions, scope, ("", "comprehension"))

    def signal_and_noise(self, score: Score, scope: Scope) -> tuple[list[Cell], list[Cell]]:
        """The askings where the first option, taken as yes, is right, and those where it is wrong."""
        sides: tuple[list[Cell], list[Cell]] = [], []
        for cell, question in self.keyed([score.question], scope, ()):
            if question.is_one_option and len(question.options) == 2:
                sides[not question.columns[0].is_right(question.options[0].code)].append(cell)
        return sides

    def ranking(self, score: Score) -> Question | None:
        """What a score of agreement reads: a ranking, asked once, with an option for each score."""
        match [cell.question for cell in self.answers(score.question)]:
            case [Question(is_ranking=True) as question] if len(question.columns) == len(score.questions):
                return question
        return None

    def cells(self, name: str, scope: Scope = EVERYTHING, owner: str = "") -> list[Cell]:
        """What a name rests on: nothing, if this group has no such value. `owner` is the asking score."""
        if name == owner or name not in self.scores:
            return self.answers(name, scope)
        if (name, scope) not in self._found:
            self._found[name, scope] = self._score_cells(self.scores[name], scope.inside(self.scores[name]))
        return self._found[name, scope]

    def _score_cells(self, score: Score, scope: Scope) -> list[Cell]:
        if score.kind == "correct":
            return [cell for cell, _ in self.scored(score, scope)]
        if score.kind in DETECTION_KINDS:
            signal, noise = self.signal_and_noise(score, scope)
            return signal + noise if signal and noise else []
        names = score.inputs
        if score.kind == "agreement":
            ranking = self.ranking(score)
            names = [*(column.name for column in ranking.columns), *score.questions] if ranking else []
        parts = [self.cells(name, scope, score.key) for name in names]
        if score.kind in ("sum", "agreement", *COUNTS) and not all(parts):
            return []
        return list({cell.column: cell for part in parts for cell in part}.values())

    def trials(self, name: str, scope: Scope = EVERYTHING, owner: str = "") -> list[Cell]:
        """One cell for each item and condition in which a name has a value, in the order designed."""
        cells = self.cells(name, scope, owner)
        if any(cell.item for cell in cells):
            cells = [c for c in cells if c.item and (scope.items is None or c.item in scope.items)] or cells
        trials = {(cell.item, cell.condition): cell for cell in cells}
        return sorted(trials.values(), key=lambda cell: self._rank.get(cell.page, 0))


def layouts(designs: Mapping[int, Design], plan: Plan, columns: Container[str] = ()) -> list[Layout]:
    """`columns` are numeric columns of the data that no question fills."""
    return [
        Layout(number, design, group, plan, columns)
        for number, design in designs.items()
        for group in design.groups
    ]


def attribute_values(found: Iterable[Layout]) -> dict[str, list[str]]:
    """Of the items that are asked about outside practice."""
    values = defaultdict(set)
    for layout in found:
        for cell in {cell.page: cell for cell, _ in layout.asked}.values():
            for name, value in layout.attributes(cell).items():
                values[name].add(value)
    return {name: sorted(each) for name, each in values.items()}


def group_keys(found: Iterable[Layout]) -> list[str]:
    return list(dict.fromkeys(layout.group.key for layout in found))


def pools(found: Sequence[Layout]) -> dict[str, tuple[str, ...]]:
    """Groups to show together, by name. Where several share a single condition, that is the treatment."""
    conditions = {layout.group.key: layout.conditions for layout in found}
    by_condition = defaultdict(list)
    for group, keys in conditions.items():
        by_condition[keys[0] if len(keys) == 1 else ""].append(group)
    if "" in by_condition or len(by_condition) in (1, len(conditions)):
        return {group: (group,) for group in conditions}
    return {condition: tuple(groups) for condition, groups in by_condition.items()}
