"""What one item makes of one question: its text, options and right answer, in all conditions or one."""

from collections.abc import Mapping, Sequence

from django import forms

from stimuli.models import Translation
from surveys.admin.design.forms.optionsbox import OptionsBox, TypedOptions
from surveys.admin.design.forms.pickers import (
    AnswerField,
    Boxes,
    OrderField,
    boxes_for,
    no_longer_offered,
    numbered,
    ticked_codes,
    ticked_values,
    typed_boxes,
)
from surveys.draft.options.following import Consequences, Edit
from surveys.draft.options.matching import PublishedOptions
from surveys.draft.options.references import consequences_of
from surveys.draft.options.worded import Choice, Place, Worded, read_worded, set_options
from surveys.models import Condition, Item, Question, Study, Wording
from surveys.models.fields import LONGEST_TEXT, LinesFormField
from surveys.questions import kind_or_base
from surveys.questions.options import OneOptionKind

PARTS = ("text", "options", "answer_key", "bonus_per_point")
# Stands for the identity of an item that is not stored yet.
NEW_ITEM = "~"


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
        prefix: str,
        wording: Wording,
        usual: "WordingForm | None",
        known: Sequence[Choice],
        pays: bool,
    ) -> None:
        """`known` are the options in force here, as they are stored."""
        question = wording.question
        # A question or condition that was added since the page was drawn is left as it is.
        was_drawn = data is not None and any(f"{prefix}-{part}" in data for part in PARTS)
        initial = {part: getattr(wording, part) for part in PARTS}
        super().__init__(data if was_drawn else None, initial=initial, prefix=prefix)
        self.wording, self.question, self.usual, self.known = wording, question, usual, known
        self.kind = kind_or_base(question.kind)
        self.fallback = known if question.options_are_translations else Worded(question, {}, {}).options()
        self.fields["text"] = text_box("Question text", placeholder="As above" if usual else question.text)
        if pays:
            self.fields["bonus_per_point"] = forms.FloatField(
                required=False, help_text="Empty: the usual bonus."
            )
        if not self.kind.has_options:
            return
        if not question.options_are_translations:
            placeholder = "As above" if usual else "\n".join(choice.label for choice in self.fallback)
            widget = OptionsBox(rows="3", placeholder=placeholder)
            self.fields["options"] = LinesFormField(required=False, help_text="One a line.", widget=widget)
        if "answer_key" in self.kind.shared_settings:
            self.fields["answer_key"] = self._answer_field()

    def _answer_field(self) -> forms.Field:
        whose = f" in {self.wording.condition}" if self.usual else ""
        field = (
            OrderField(f"Right order{whose}") if self.kind.is_ranking else AnswerField(f"Right answer{whose}")
        )
        sources = [f"id_{form.add_prefix('options')}" for form in (self, self.usual) if form]
        otherwise = boxes_for(self.fallback) or numbered([] if self.known else self.wording.answer_key)
        field.offer(self._typed_boxes(self.known), sources, otherwise, boxes_for(self.known))
        self.initial["answer_key"] = ticked_values(self.wording.answer_key, self.known)
        return field

    def _typed_boxes(self, known: Sequence[Choice]) -> Boxes:
        """Return boxes for the options that are typed here, or else for all conditions."""
        typed = self["options"].value() if "options" in self.fields else ""
        return typed_boxes(typed, known) or (self.usual._typed_boxes(known) if self.usual else [])

    def clean(self) -> None:
        options = self.cleaned_data.get("options")
        codes = (self.question.scale or self.question).codes
        if options and (len(options) < 2 or (codes and len(codes) != len(options))):
            self.add_error("options", f"Give {len(codes) or 'at least two'} options, one a line.")

    def set_key(self, offered: Sequence[Choice]) -> list[str]:
        """Give the wording the codes that are ticked. Return a sentence for each that lost its option."""
        if "answer_key" not in self.fields:
            return []
        key, missing = ticked_codes(self.cleaned_data["answer_key"], self.known, offered)
        self.wording.answer_key = key
        codes = {choice.code for choice in offered}
        if key and codes and not set(key) <= codes:
            self.add_error("answer_key", "Pick the right answer from the options.")
        elif key and set(key) == codes and isinstance(self.kind, OneOptionKind):
            self.add_error("answer_key", "Every option is ticked, so nobody could be wrong. Untick one.")
        return [no_longer_offered(label) for label in missing]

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
        if self.is_bound:
            wording.text = self.cleaned_data["text"].replace("\r\n", "\n")
            wording.bonus_per_point = self.cleaned_data.get("bonus_per_point", wording.bonus_per_point)
        if any(getattr(wording, part) not in (None, "", []) for part in PARTS):
            wording.save()
        elif wording.pk:
            wording.delete()


class QuestionWordings:
    """One question's forms on an item's page: one for all conditions, and one for each."""

    def __init__(
        self,
        data: Mapping[str, object] | None,
        prefix: str,
        item: Item,
        question: Question,
        conditions: Sequence[Condition],
        own: Sequence[Wording],
        translations: Sequence[Translation],
        pays: bool,
    ) -> None:
        self.item, self.question = item, question
        self.consequences = Consequences()
        self._translations = [
            Choice(code, str(each.pk), each.text) for code, each in enumerate(translations, 1)
        ]
        stored = {row.condition: row for row in own if row.question_id == question.pk}
        # The question with this item's wordings, which the forms change.
        self._worded = Worded(question, {}, {})
        self._forms: dict[Place, WordingForm] = {}
        usual = None
        for condition in (None, *conditions):
            place = Place(item.identity or NEW_ITEM, condition.identity if condition else "")
            wording = self._worded.wordings[place] = stored.get(condition) or Wording(condition=condition)
            wording.question = question
            name = f"{prefix}-{place.condition}" if condition else prefix
            self._forms[place] = WordingForm(data, name, wording, usual, self._offered(place), pays)
            usual = usual or self._forms[place]
        self.forms = list(self._forms.values())
        self.usual, *self.by_condition = self.forms

    def _offered(self, place: Place) -> list[Choice]:
        return self._translations if self.question.options_are_translations else self._worded.options(place)

    def check(self, study: Study, published: PublishedOptions) -> bool:
        """Put what was typed into the wordings, and return whether they can be saved."""
        if any(form.errors for form in self.forms):
            return False
        sent = {place: form for place, form in self._forms.items() if form.is_bound}
        typed, lost_ticks = {}, {}
        for place, form in sent.items():
            if "options" in form.fields:
                options = typed[place] = TypedOptions(
                    form, form.known, published.of([self.question], place.item)
                )
                set_options(form.wording, options.labels, options.match.identities)
            lost_ticks[place] = form.set_key(self._offered(place))
        retyped = [place for place in typed if "options" in sent[place].changed_data]
        if retyped and self.item.pk:
            self.consequences = consequences_of(study, [self._edit(sent)])
        refusals = [sentence for sentences in lost_ticks.values() for sentence in sentences]
        for place in retyped:
            typed[place].check(
                Consequences([], self.consequences.refusals + refusals, self.consequences.warnings)
            )
        for place, sentences in lost_ticks.items() if not retyped else ():
            for sentence in sentences:
                sent[place].add_error("answer_key", sentence)
        return not any(form.errors for form in self.forms)

    def _edit(self, sent: Mapping[Place, WordingForm]) -> Edit:
        [before] = read_worded(Question.objects.filter(pk=self.question.pk))
        after = before.copy()
        for place, wording in self._worded.wordings.items():
            after.wordings.pop(place, None)
            if wording.options or wording.answer_key:
                after.wordings[place] = wording
        return Edit(before, after, settled=sent)

    def keyed_translations(self) -> set[str]:
        """Return the IDs of the translations that are a right answer, where they are the options."""
        if not self.question.options_are_translations:
            return set()
        codes = {code for place in self._forms for code in self._worded.key(place)}
        return {choice.identity for choice in self._translations if choice.code in codes}

    def follow_translations(self, moves: Mapping[int, int]) -> None:
        """Keep each key on its translation, given the new place of each that the passage still has."""
        if not self.question.options_are_translations:
            return
        keys = {place: self._worded.key(place) for place in self._forms}
        for place, form in self._forms.items():
            key = [moves[code] for code in keys[place] if code in moves]
            if key != self._worded.key(place):
                form.wording.answer_key = key

    def save(self) -> None:
        for form in self.forms:
            form.save(self.item)
        self.consequences.save()

    @property
    def differs(self) -> bool:
        return any(form.in_use for form in self.by_condition)

    @property
    def in_use(self) -> bool:
        return self.usual.in_use or self.differs
