"""What one item makes of one question: its text, options and right answer, in all conditions or one."""

import json
from collections.abc import Mapping, Sequence

from django import forms

from surveys.admin.design.pickers import AnswerField, CodedOptions, numbered
from surveys.draft.options import coded_options, with_codes
from surveys.models import Condition, Item, Question, Wording
from surveys.models.fields import LONGEST_TEXT, CodesFormField, LinesFormField
from surveys.questions import kind_or_base
from surveys.questions.options import OneOptionKind

PARTS = ("text", "options", "answer_key", "bonus_per_point")


def text_box(label: str, help_text: str = "", **attrs: str) -> forms.CharField:
    widget = forms.Textarea({"rows": 3, "dir": "auto", **attrs})
    return forms.CharField(
        label=label, help_text=help_text, required=False, max_length=LONGEST_TEXT, widget=widget
    )


class WordingForm(forms.Form):
    """Edits one wording. `usual` is the form for all conditions, which one condition's falls back on."""

    def __init__(
        self,
        data: Mapping[str, object] | None,
        wording: Wording,
        usual: "WordingForm | None",
        translations: Sequence[str],
        pays: bool,
    ) -> None:
        question = wording.question
        whose = f"-{wording.condition}" if wording.condition else ""
        initial = {part: getattr(wording, part) for part in PARTS}
        super().__init__(data, initial=initial, prefix=f"wording-{question}{whose}")
        self.wording, self.question, self.usual = wording, question, usual
        self.kind = kind_or_base(question.kind)
        self.fallback: CodedOptions = []
        self.fields["text"] = text_box("Question text", placeholder="As above" if usual else question.text)
        if pays:
            self.fields["bonus_per_point"] = forms.FloatField(
                required=False, help_text="Empty: the usual bonus."
            )
        if not self.kind.has_options:
            return
        if question.options_are_translations:
            self.fallback = with_codes(translations, [])
        else:
            self.fallback = coded_options(question)
            placeholder = "As above" if usual else "\n".join(label for _, label in self.fallback)
            widget = forms.Textarea({"rows": 3, "dir": "auto", "placeholder": placeholder})
            self.fields["options"] = LinesFormField(required=False, help_text="One a line.", widget=widget)
        if "answer_key" in self.kind.shared_settings:
            self.fields["answer_key"] = self._answer_field()

    def _answer_field(self) -> forms.Field:
        whose = f" in {self.wording.condition}" if self.usual else ""
        if self.kind.is_ranking:
            return CodesFormField(
                label=f"Right order{whose}", required=False, help_text="Option numbers, such as 2, 1, 3."
            )
        field = AnswerField(f"Right answer{whose}")
        sources = [f"id_{form.add_prefix('options')}" for form in (self, self.usual) if form]
        field.offer(self.offered(), sources, self.fallback or numbered(self.wording.answer_key))
        field.widget.attrs["data-codes"] = json.dumps((self.question.scale or self.question).codes)
        return field

    def offered(self) -> CodedOptions:
        """Return the options in force: those typed here, else those for all conditions, else the usual."""
        typed = self["options"].value() if "options" in self.fields else ""
        if labels := [line.strip() for line in (typed or "").splitlines() if line.strip()]:
            return coded_options(self.question, labels)
        return self.usual.offered() if self.usual else self.fallback

    def clean(self) -> None:
        options = self.cleaned_data.get("options")
        codes = (self.question.scale or self.question).codes
        key = set(self.cleaned_data.get("answer_key", ()))
        offered = {code for code, _ in self.offered()}
        if options and (len(options) < 2 or (codes and len(codes) != len(options))):
            self.add_error("options", f"Give {len(codes) or 'at least two'} options, one a line.")
        elif key and offered and not key <= offered:
            self.add_error("answer_key", "Pick the right answer from the options.")
        elif key and key == offered and isinstance(self.kind, OneOptionKind):
            self.add_error("answer_key", "Every option is ticked, so nobody could be wrong. Untick one.")

    @property
    def is_reworded(self) -> bool:
        return bool(self.errors) or any(
            self[part].value() for part in ("text", "options") if part in self.fields
        )

    @property
    def in_use(self) -> bool:
        return bool(self.wording.pk or self.errors or (self.is_bound and self.has_changed()))

    def save(self, item: Item) -> None:
        wording = self.wording
        wording.item = item
        for part, value in self.cleaned_data.items():
            setattr(wording, part, value.replace("\r\n", "\n") if part == "text" else value)
        if any(getattr(wording, part) not in (None, "", []) for part in PARTS):
            wording.save()
        elif wording.pk:
            wording.delete()


class QuestionWordings:
    """One question's forms on an item's page: one for all conditions, and one for each."""

    def __init__(
        self,
        data: Mapping[str, object] | None,
        question: Question,
        conditions: Sequence[Condition],
        own: Sequence[Wording],
        translations: Sequence[str],
        pays: bool,
    ) -> None:
        def form(condition: Condition | None, usual: WordingForm | None) -> WordingForm:
            stored = (row for row in own if row.question_id == question.pk and row.condition == condition)
            wording = next(stored, Wording(condition=condition))
            wording.question = question
            return WordingForm(data, wording, usual, translations, pays)

        self.question = question
        self.usual = form(None, None)
        self.by_condition = [form(condition, self.usual) for condition in conditions]
        self.forms = [self.usual, *self.by_condition]

    @property
    def differs(self) -> bool:
        return any(form.in_use for form in self.by_condition)

    @property
    def in_use(self) -> bool:
        return self.usual.in_use or self.differs
