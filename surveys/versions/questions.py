"""A draft question as one item and condition get it."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from analysis.spec import design
from analysis.spec.design import Option, ShownIf
from surveys.models import Condition, Item, Question
from surveys.questions import AnswerKey, kind_of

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
    "step",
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
        self.key = AnswerKey(self._most_specific("answer_key") or [], question.right_from, question.right_to)
        self.labels: list[str] = self._most_specific("options") or (question.scale or question).options
        self.codes: list[int] = (question.scale or question).codes
        self.asked = question.plugin.freeze(self._as_worded(), self.key)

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

    def _as_worded(self) -> design.Question:
        """Return the question as the researcher set it, before its kind gives it columns."""
        return design.Question(
            **{field: getattr(self.question, field) for field in COPIED_FIELDS},
            name=self.name,
            text=self._most_specific("text"),
            columns=[],
            options=self._options(),
            bonus_per_point=self._most_specific("bonus_per_point"),
            settings=self.question.own_settings,
        )

    def _asked_after(self, earlier: Mapping[str, design.Question]) -> design.Question | None:
        name = self.question.shown_if_question
        return (earlier.get(f"{self.item.key}_{name}") if self.item else None) or earlier.get(name)

    def _shown_if(self, earlier: Mapping[str, design.Question]) -> ShownIf | None:
        codes = self.question.shown_if_answers
        if not codes or (source := self._asked_after(earlier)) is None:
            return None
        return kind_of(source).follow_up(source, codes)

    def frozen(self, earlier: Mapping[str, design.Question]) -> design.Question:
        return replace(self.asked, shown_if=self._shown_if(earlier))

    def faults(self, earlier: Mapping[str, design.Question]) -> Iterator[str]:
        """`earlier` holds, by name, the questions that everyone in the group has met before this page."""
        question, asked = self.question, self.asked
        if question.plugin.has_options and (fault := self._fault_in_options()):
            yield fault
        else:
            yield from question.plugin.faults(asked, self.key)
        if asked.role and not asked.has_key:
            yield "is a check but has no answer key"
        if asked.bonus_per_point and not asked.is_one_number:
            yield "cannot set a bonus, because its answer is not one number"
        if question.shown_if_question:
            source = self._asked_after(earlier)
            if source is None:
                yield f"depends on “{question.shown_if_question}”, which is not on an earlier page"
            elif not _offers(source, question.shown_if_answers):
                yield f"depends on an answer that “{question.shown_if_question}” does not offer"

    def _fault_in_options(self) -> str:
        if len(self.asked.options) < 2:
            return "needs at least two options"
        if self.codes and len(self.codes) != len(self.labels):
            return f"has {len(self.labels)} options but {len(self.codes)} codes"
        if not {option.code for option in self.asked.options}.issuperset(self.key.codes):
            return "has an answer key that is not the code of any option"
        return ""


def _offers(question: design.Question, codes: list[int]) -> bool:
    """Whether a later question can depend on its being answered with these codes."""
    if kind_of(question).follow_up(question, codes) is None:
        return False
    return not question.options or {option.code for option in question.options}.issuperset(codes)
