"""A draft names options by their codes. After an edit, each is made to mean the option that it did."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Model

from analysis.spec.lineage.recoding import Moves
from surveys.draft.options.worded import EVERYWHERE, Place, Worded, moves_between
from surveys.questions import kind_or_base


class Edit(NamedTuple):
    before: Worded
    after: Worded
    # The places whose own answer keys were given with the edit, and so are already in its codes.
    settled: Container[Place] = ()

    @property
    def drops_options(self) -> bool:
        """Whether it becomes a kind without options, which would read their codes as numbers."""
        had, has = (kind_or_base(each.question.kind).has_options for each in (self.before, self.after))
        return had and not has

    def moves(self, place: Place) -> Moves:
        return moves_between(self.before.options(place), self.after.options(place))

    def label(self, place: Place, code: int) -> str:
        return next(choice.label for choice in self.before.options(place) if choice.code == code)


@dataclass
class Consequences:
    """What else an edit of options changes. Nothing is stored until `save`."""

    updates: list[tuple[Model, str]] = field(default_factory=list)
    # Sentences: why the edit cannot be made, and what it changes that only the researcher can put right.
    refusals: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def update(self, row: Model, name: str, value: object) -> None:
        if getattr(row, name) != value:
            setattr(row, name, value)
            self.updates.append((row, name))

    def save(self) -> None:
        # Hundreds of wordings get the same few answer keys, and participants wait for the transaction.
        latest = {(type(row), row.pk, name): row for row, name in self.updates}
        alike: dict[tuple[type[Model], str, str], list[Model]] = defaultdict(list)
        for (model, _, name), row in latest.items():
            alike[model, name, repr(getattr(row, name))].append(row)
        for (model, name, _), rows in alike.items():
            same = model._default_manager.filter(pk__in=[row.pk for row in rows])
            same.update(**{name: getattr(rows[0], name)})


def moved(codes: Sequence[int], moves: Moves) -> list[int]:
    """Return the new codes of those options that remain."""
    return [new for code in codes if (new := moves.get(code, code)) is not None]


def lost(codes: Sequence[int], moves: Moves) -> list[int]:
    return [code for code in codes if moves.get(code, code) is None]


def follow_answer_keys(edit: Edit, found: Consequences) -> None:
    before, after = edit.before, edit.after
    if edit.drops_options:
        for wording in after.wordings.values():
            found.update(wording, "answer_key", [])
        return
    wanted = {}
    # A key that is set for a wider place reaches the narrower ones, so the wider come first.
    for place in sorted([EVERYWHERE, *after.wordings]):
        if not _is_keyed_anew(edit, place):
            wanted[place] = after.keyed_at(place) == place
    for place, has_own_key in wanted.items():
        key, moves = before.key(place), edit.moves(place)
        if missing := lost(key, moves):
            answer = f"“{edit.label(place, missing[0])}” is the right answer to {_where(after, place)}"
            if has_own_key:
                found.refusals.append(f"{answer}. Keep it, or change that answer first.")
            elif edit.moves(after.keyed_at(place)) != moves:
                found.warnings.append(f"{answer}. Without it, the option that takes its code is right.")
        elif not _is_same_key(after, moved(key, moves), after.key(place)):
            found.update(after.row(place), "answer_key", moved(key, moves))


def _is_keyed_anew(edit: Edit, place: Place) -> bool:
    """Whether the edit itself says what is right in this place."""
    source = edit.after.keyed_at(place)
    if source != edit.before.keyed_at(place):
        return True
    if source not in edit.settled:
        return False
    followed = moved(edit.before.key(source), edit.moves(source))
    return source == place or not _is_same_key(edit.after, followed, edit.after.key(source))


def _is_same_key(worded: Worded, one: list[int], other: list[int]) -> bool:
    if kind_or_base(worded.question.kind).is_ranking:
        return one == other
    return set(one) == set(other)


def _where(worded: Worded, place: Place) -> str:
    items = [key for key, identity in worded.items.items() if identity == place.item]
    return f"question “{worded.question}”" + "".join(f" in item “{key}”" for key in items)
