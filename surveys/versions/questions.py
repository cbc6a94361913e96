"""A draft question as one item and condition get it."""

from collections.abc import Iterator, Mapping
from typing import Any

from analysis.spec import design
from analysis.spec.design import ONE_OPTION_KINDS, PER_OPTION_KINDS, Column, Option, ShownIf, option_column
from surveys.models import Condition, Item, Question

COPIED_FIELDS = (
    "key",
    "kind",
    "hint",
    "required",
    "role",
    "shuffle_options",
    "reverse_coded",
    "minimum",
    "maximum",
    "low_label",
    "high_label",
    "long_answer",
)


class WordedQuestion:
    def __init__(self, question: Question, item: Item | None, condition: Condition | None) -> None:
        self.question, self.item = question, item
        self.name = f"{item.key}_{question.key}" if item else question.key
        wordings = item.wordings.all() if item else ()
        own = [
            row for row in wordings if row.question_id == question.pk and row.condition in (condition, None)
        ]
        self._sources = [*sorted(own, key=lambda row: row.condition is None), question]
        self.answer_key: list[int] = self._most_specific("answer_key") or []
        self.labels: list[str] = self._most_specific("options") or (question.scale or question).options
        self.codes: list[int] = (question.scale or question).codes
        self.options = self._options()

    def _most_specific(self, field: str) -> Any:
        values = (getattr(source, field) for source in self._sources)
        return next((value for value in values if value not in (None, "", [])), None)

    def _options(self) -> list[Option]:
        if self.question.options_are_translations and self.item:
            return [
                Option(code, translation.text, translation.system, translation.scores)
                for code, translation in enumerate(self.item.passage.translations.all(), 1)
            ]
        codes = self.codes or range(1, len(self.labels) + 1)
        return [Option(code, label) for code, label in zip(codes, self.labels, strict=False)]

    def _columns(self) -> list[Column]:
        question, key = self.question, self.answer_key
        if question.kind not in PER_OPTION_KINDS:
            return [Column(self.name, None, key, question.right_from, question.right_to)]
        right = {code: rank if question.kind == "ranking" else 1 for rank, code in enumerate(key, 1)}
        return [
            Column(option_column(self.name, option.code), option, [right.get(option.code, 0)] if key else [])
            for option in self.options
        ]

    def _asked_after(self, earlier: Mapping[str, design.Question]) -> design.Question | None:
        name = self.question.shown_if_question
        return (earlier.get(f"{self.item.key}_{name}") if self.item else None) or earlier.get(name)

    def _shown_if(self, earlier: Mapping[str, design.Question]) -> ShownIf | None:
        codes = self.question.shown_if_answers
        if not codes or (source := self._asked_after(earlier)) is None:
            return None
        if source.kind in PER_OPTION_KINDS:
            return ShownIf([option_column(source.name, code) for code in codes], [1])
        return ShownIf([source.name], codes)

    def frozen(self, earlier: Mapping[str, design.Question]) -> design.Question:
        question = self.question
        return design.Question(
            **{field: getattr(question, field) for field in COPIED_FIELDS},
            name=self.name,
            text=self._most_specific("text"),
            columns=self._columns(),
            options=self.options,
            step=question.step or (1 if question.kind == "slider" else None),
            shown_if=self._shown_if(earlier),
            bonus_per_point=self._most_specific("bonus_per_point"),
        )

    def faults(self, earlier: Mapping[str, design.Question]) -> Iterator[str]:
        """`earlier` holds, by name, the questions that everyone in the group has met before this page."""
        question, codes = self.question, {option.code for option in self.options}
        if question.kind in ONE_OPTION_KINDS + PER_OPTION_KINDS:
            if len(self.options) < 2:
                yield "needs at least two options"
            elif self.codes and len(self.codes) != len(self.labels):
                yield f"has {len(self.labels)} options but {len(self.codes)} codes"
            elif not codes.issuperset(self.answer_key):
                yield "has an answer key that is not the code of any option"
            elif question.kind == "ranking" and self.answer_key and sorted(self.answer_key) != sorted(codes):
                yield "needs an answer key that lists every option once"
        if question.role and not any(column.has_key for column in self._columns()):
            yield "is a check but has no answer key"
        if self._most_specific("bonus_per_point") and question.kind in (*PER_OPTION_KINDS, "text"):
            yield "cannot set a bonus, because its answer is not one number"
        if question.shown_if_question:
            source = self._asked_after(earlier)
            if source is None:
                yield f"depends on “{question.shown_if_question}”, which is not on an earlier page"
            elif source.kind == "text" or (
                source.options and set(question.shown_if_answers) - {option.code for option in source.options}
            ):
                yield f"depends on an answer that “{question.shown_if_question}” does not offer"
