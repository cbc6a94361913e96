import copy
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from django import forms
from django.forms.utils import pretty_name
from django.utils.text import Truncator

from analysis.errors import InputError
from surveys.admin.design.pickers import AnswerField, CodedOptions, DataSelect, numbered
from surveys.admin.parts import PartForm, show_when
from surveys.draft.keys import numbered_keys
from surveys.draft.options import coded_options, with_codes
from surveys.draft.rows import rows_of
from surveys.models import Item, Question, Stage, Study, Wording
from surveys.models.fields import CodesFormField
from surveys.questions import QuestionKind, kind_or_base, question_kinds
from surveys.versions.questions import WordedQuestion
from workspace.forms import field_of

PER_ITEM, TRANSLATIONS, TYPED = "item", "translations", "typed"
MOST_ITEMS_LISTED = 30


class EarlierQuestion(NamedTuple):
    """An entry of “Ask it only after”."""

    label: str
    answers: CodedOptions


class QuestionForm(PartForm):
    options_from = forms.ChoiceField(label="Options", required=False)
    answer_key = AnswerField("Right answer", "Tick nothing if there is none, or if each item has its own.")
    right_order = CodesFormField(
        required=False,
        help_text="The options' numbers from first to last, such as 2, 1, 3, if an order is right.",
    )
    shown_if_question = forms.ChoiceField(label="Ask it only after", required=False)
    shown_if_answers = AnswerField("was answered with any of")

    def __init__(self, *args: Any, **options: Any) -> None:
        self.fields_by_kind = {name: _field_names(name, kind) for name, kind in question_kinds().items()}
        super().__init__(*args, **options)

    def set_up(self) -> None:
        question = self.instance
        self.fields["options"].label = "The options"
        self.fields["role"].label = "Use as a check"
        field_of(self, "role", forms.ChoiceField).choices = [("", "No"), *Question.Role.choices]
        self.initial["right_order"] = question.answer_key if kind_or_base(question.kind).is_ranking else []
        if not question.pk:
            taken = rows_of(self.study, Question).values_list("key", flat=True)
            self.initial["key"] = next(numbered_keys("q", taken))
        self._offer_own_settings(question)
        self._offer_options(question)
        self._offer_earlier_questions(question)

    def _offer_own_settings(self, question: Question) -> None:
        """Add the `Options` of every kind, each shown only while that kind is chosen."""
        for name, kind in question_kinds().items():
            for setting, declared in kind.Options.base_fields.items():
                field = self.fields[f"{name}_{setting}"] = copy.deepcopy(declared)
                field.label = field.label or pretty_name(setting)
                # A browser would not submit a hidden field that is required, so `_own_settings` checks that.
                field.required = False
                show_when(field, "kind", [name])
        for setting, value in question.settings.items():
            self.initial[f"{question.kind}_{setting}"] = value

    def _offer_options(self, question: Question) -> None:
        self.scales = {f"scale:{scale.key}": scale for scale in self.study.scales.all()}
        listed = {name: with_codes(scale.options, scale.codes) for name, scale in self.scales.items()}
        field = field_of(self, "options_from", forms.ChoiceField)
        field.widget = DataSelect(
            "options", {name: json.dumps(each) for name, each in listed.items()}, field.widget.attrs
        )
        field.choices = [
            (TYPED, "Typed here"),
            *((name, f"Scale {s}: {s.options[0]} … {s.options[-1]}") for name, s in self.scales.items()),
            (PER_ITEM, "Each item has its own"),
            (TRANSLATIONS, "The translations of each item's passage"),
        ]
        self.initial["options_from"] = _options_from(question)
        show_when(self.fields["options"], "options_from", [TYPED])
        show_when(self.fields["codes"], "options_from", [TYPED, PER_ITEM])
        picker = field_of(self, "answer_key", AnswerField)
        picker.offer(
            coded_options(question), ["id_options_from", "id_options"], numbered(question.answer_key)
        )
        picker.widget.attrs["data-codes-from"] = "id_codes"

    def _offer_earlier_questions(self, question: Question) -> None:
        earlier = dict(_earlier_questions(self.study, question.stage))
        # A study file may name one that is not listed, and saving the form must keep it.
        present = question.shown_if_question
        if present and not (present in earlier and earlier[present].answers):
            earlier[present] = EarlierQuestion(
                present, [(code, str(code)) for code in question.shown_if_answers]
            )
        earlier = {name: entry for name, entry in earlier.items() if entry.answers}
        field = field_of(self, "shown_if_question", forms.ChoiceField)
        field.widget = DataSelect(
            "options", {name: json.dumps(entry.answers) for name, entry in earlier.items()}
        )
        field.choices = [("", "Always ask it"), *((name, entry.label) for name, entry in earlier.items())]
        chosen = earlier.get(self["shown_if_question"].value())
        picker = field_of(self, "shown_if_answers", AnswerField)
        picker.offer(chosen.answers if chosen else [], ["id_shown_if_question"])
        show_when(picker, "shown_if_question", ["*"])

    def _own_settings(self, kind: str) -> dict[str, object]:
        """Return the values of the kind's `Options`. A required one that is blank gets an error instead."""
        settings = {}
        for setting, declared in question_kinds()[kind].Options.base_fields.items():
            name = f"{kind}_{setting}"
            if name not in self.cleaned_data:
                continue
            value = self.cleaned_data[name]
            if declared.required and (value is False or value in declared.empty_values):
                self.add_error(name, declared.error_messages["required"])
            else:
                settings[setting] = value
        return settings

    def clean(self) -> dict[str, object]:
        question, kind = self.instance, self.cleaned_data.get("kind")
        # An exact right number comes only from a study file, and has no field here.
        keeps_key = kind == question.kind and "right_from" in question.plugin.shared_settings
        exact = question.answer_key if keeps_key else []
        data = super().clean()
        question.settings = self._own_settings(kind) if kind else {}
        source = data.get("options_from")
        question.scale = self.scales.get(source or "")
        question.options_are_translations = source == TRANSLATIONS
        if source != TYPED:
            self.reset("options")
        elif "options" in data and len(data["options"]) < 2:
            self.add_error("options", "Give at least two options, one a line.")
        if source not in (TYPED, PER_ITEM):
            self.reset("codes")
        if not data.get("shown_if_question"):
            self.reset("shown_if_answers")
        key = data.get("right_order") or data.get("answer_key") or exact
        question.answer_key = data["answer_key"] = key
        # Django keeps a field's old value when no box of it is ticked.
        question.shown_if_answers = data.get("shown_if_answers", [])
        return data


def _field_names(name: str, kind: QuestionKind) -> list[str]:
    """Return the form's fields for the settings that a kind has."""
    renamed = {"options": "options_from", "answer_key": "right_order" if kind.is_ranking else "answer_key"}
    shared = [renamed.get(setting, setting) for setting in kind.shared_settings]
    return shared + [f"{name}_{setting}" for setting in kind.defaults]


def _options_from(question: Question) -> str:
    if question.scale:
        return f"scale:{question.scale.key}"
    if question.options_are_translations:
        return TRANSLATIONS
    has_options = kind_or_base(question.kind).has_options
    return PER_ITEM if question.pk and has_options and not question.options else TYPED


def _earlier_questions(study: Study, stage: Stage) -> Iterator[tuple[str, EarlierQuestion]]:
    """Yield each question that one on this stage can depend on, under the name that it would use."""
    items = list(rows_of(study, Item).values_list("block", "key"))
    most_options: dict[int, int] = {}
    for pk, labels in rows_of(study, Wording).values_list("question", "options"):
        most_options[pk] = max(most_options.get(pk, 0), len(labels))
    has_groups = study.groups.exists()
    kinds = [name for name, kind in question_kinds().items() if kind.offers_follow_ups]
    questions = rows_of(study, Question).filter(kind__in=kinds).select_related("scale", "stage__block")
    for question in questions.order_by("stage__block", "stage", "order"):
        if not _may_come_before(question.stage, stage, has_groups):
            continue
        answers = _own_options(question) or numbered(range(1, most_options.get(question.pk, 0) + 1))
        # A question in another block is named with one of that block's items.
        block_id = question.stage.block_id
        item_keys = [key for within, key in items if within == block_id and within != stage.block_id]
        names = [f"{key}_{question.key}" for key in item_keys[:MOST_ITEMS_LISTED]] or [question.key]
        for name in names:
            yield name, EarlierQuestion(f"{name}: {Truncator(question.text).chars(60)}", answers)


def _may_come_before(other: Stage, stage: Stage, has_groups: bool) -> bool:
    if other.block_id == stage.block_id:
        return (other.order, other.pk) < (stage.order, stage.pk)
    # Groups may order blocks as they like.
    return has_groups or (other.block.order, other.block.pk) < (stage.block.order, stage.block.pk)


def _own_options(question: Question) -> CodedOptions:
    """Return the options that it has without an item, those that its kind makes itself included."""
    try:
        asked = WordedQuestion(question, item=None, condition=None).asked
    except InputError:
        return []  # The review reports it.
    return [(option.code, option.label) for option in asked.options]
