from collections.abc import Iterator, Mapping

from django import forms
from django.utils.translation import gettext as _

from analysis.spec.design import Answers, Level, Option, Question, ShownIf
from surveys.questions import AnswerKey
from surveys.questions.cells import CellStyle, Reader
from surveys.questions.options import (
    PerOptionField,
    PerOptionKind,
    any_option_is_one,
    labelled_values,
    listed_columns,
)


def _ranks(question: Question) -> range:
    return range(1, len(question.options) + 1)


class RankingField(PerOptionField):
    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self.ranks = [str(rank) for rank in _ranks(question)]

    def hint(self) -> str:
        return _("Give 1 to your first choice. Use each number once.")

    def to_python(self, value: list[str] | None) -> list[int]:
        if value is None or not any(value):
            return []
        if sorted(value) != sorted(self.ranks):
            raise forms.ValidationError(_("Please give each option a different rank."))
        return [int(rank) for rank in value]


class RankedOptions(PerOptionKind):
    title = "Ranking"
    description = "All the options, put in order."
    order = 70
    shared_settings = (*PerOptionKind.shared_settings, "role", "answer_key")
    Field = RankingField
    level = Level.ORDINAL
    answered_with = "A ranking of"
    is_ranking = True

    def right_values(self, option: Option, key: AnswerKey) -> list[int]:
        return [key.codes.index(option.code) + 1 if option.code in key.codes else 0]

    def faults(self, question: Question, key: AnswerKey) -> Iterator[str]:
        if key.codes and sorted(key.codes) != sorted(option.code for option in question.options):
            yield "needs an answer key that lists every option once"

    def follow_up(self, question: Question, codes: list[int]) -> ShownIf:
        """Met where one of those options came first."""
        return any_option_is_one(question, codes)

    def value_labels(self, question: Question) -> Mapping[float, str]:
        return {rank: f"Rank {rank}" for rank in _ranks(question)}

    def in_words(self, question: Question, answers: Answers) -> str:
        return "\n".join(f"{rank}. {label}" for rank, label in sorted(labelled_values(question, answers)))

    def list_reader(self, question: Question, style: CellStyle) -> Reader[Answers]:
        read = listed_columns(question, style)
        return lambda cell: {name: rank for rank, name in enumerate(read(cell) or (), 1)}


PLUGIN = RankedOptions()
