"""The box in which options are typed, with the questions that a save may have to ask about them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

from django import forms
from django.forms.renderers import BaseRenderer
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from surveys.admin.design.forms.pickers import SAME, DataSelect
from surveys.draft.options.following import Consequences
from surveys.draft.options.matching import Choices, Match, match_options
from surveys.draft.options.worded import Choice

NEW = "new"


class PromptingWidget(forms.Widget):
    """A control that is followed by whatever a `TypedOptions` asks."""

    prompt: Mapping[str, object] = {}

    def render(
        self,
        name: str,
        value: object,
        attrs: dict[str, object] | None = None,
        renderer: BaseRenderer | None = None,
    ) -> SafeString:
        control = super().render(name, value, attrs, renderer)
        if not self.prompt:
            return control
        return control + render_to_string("admin/study/design/rewordings.html", self.prompt)


class OptionsBox(PromptingWidget, forms.Textarea):
    def __init__(self, **attrs: str) -> None:
        super().__init__({"rows": "5", "dir": "auto", **attrs})


class OptionsSource(PromptingWidget, DataSelect):
    pass


class TypedOptions:
    """The labels that a form's field `options` was sent, as the options that they are."""

    def __init__(
        self, form: forms.BaseForm, previous: Sequence[Choice], published: Iterable[Choices]
    ) -> None:
        self.form = form
        self.labels: list[str] = form.cleaned_data.get("options") or []
        self._name = form.add_prefix("options")
        self._said = {label: form.data.get(self._control(label), "") for label in self.labels}
        reworded = {
            label: said.removeprefix(SAME) for label, said in self._said.items() if said.startswith(SAME)
        }
        known = list(published) if {choice.label for choice in previous} != set(self.labels) else []
        self.match: Match = match_options(self.labels, previous, known, reworded)
        offered = {choice.identity for choices in known for choice in choices}
        self._were_published = any(choice.identity in offered for choice in self.match.gone)

    def _control(self, label: str) -> str:
        """Name a line's menu after its text, since lines may move before the form is sent again."""
        return f"{self._name}-was-{hashlib.sha256(label.encode()).hexdigest()[:10]}"

    def _is_settled(self) -> bool:
        """Whether each unclear line is said to be new, or to reword an option that no other line does."""
        answers = [self._said[label] for label in self.match.unclear]
        rewordings = [answer for answer in answers if answer != NEW]
        possible = {SAME + choice.identity for choice in self.match.gone}
        return possible.issuperset(rewordings) and len(set(rewordings)) == len(rewordings)

    def check(self, found: Consequences, field: str = "options") -> None:
        """Add an error to the form's field unless the edit is clear, harms nothing and was agreed to."""
        was_asked = any(self._said[label] for label in self.match.unclear)
        matters = was_asked or self._were_published or bool(found.refusals or found.warnings)
        is_agreed = f"{self._name}-anyway" in self.form.data
        asks_agreement = False
        if matters and not self._is_settled():
            self.form.add_error(
                field,
                "Say whether each changed line is a new option or rewords an old one, which then keeps its "
                "answers and all that relies on it. No two lines can reword the same one.",
            )
        elif found.refusals:
            self.form.add_error(field, forms.ValidationError(found.refusals))
        elif found.warnings:
            asks_agreement = True
            if not is_agreed:
                self.form.add_error(field, forms.ValidationError(found.warnings))

        unclear = self.match.unclear if matters else []
        choices = {NEW: "A new option"} | {
            SAME + old.identity: f"Rewords “{old.label}”" for old in self.match.gone
        }
        widget = self.form.fields[field].widget
        if isinstance(widget, PromptingWidget) and (unclear or asks_agreement):
            widget.prompt = {
                "lines": [(label, self._control(label), self._said[label]) for label in unclear],
                "choices": choices.items(),
                "anyway": f"{self._name}-anyway" if asks_agreement else "",
                "is_agreed": is_agreed,
            }
