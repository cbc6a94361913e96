from collections.abc import Sequence

from django import forms
from django.http import QueryDict

from stimuli.models import Passage, Translation
from surveys.models import Study


class RulesForm(forms.Form):
    """Which translation of each selected passage each condition gets, by its label or its system."""

    def __init__(
        self,
        data: QueryDict | None,
        study: Study,
        passages: Sequence[Passage],
        selected: Sequence[Translation],
    ) -> None:
        super().__init__(data)
        offered = [each for passage in passages for each in passage.translations.all()]
        self.rules = {"selected": "The one that I selected"} if selected else {}
        self.rules |= {
            f"label:{name}": f"The one labelled {name}"
            for name in sorted({each.label for each in offered} - {""})
        }
        self.rules |= {
            f"system:{name}": f"The one by {name}" for name in sorted({each.system for each in offered})
        }
        self.conditions = list(study.conditions.values_list("key", flat=True))
        # With one translation selected for each passage, that is what the researcher means to show.
        as_selected = len(selected) == len(passages)
        by_name = {} if as_selected else {rule.partition(":")[2]: rule for rule in reversed(self.rules)}
        self.fields["usual"] = forms.ChoiceField(
            label="Translation",
            required=False,
            choices={"": "—", **self.rules},
            initial="selected" if as_selected else "",
            help_text="Shown in every condition for which you choose no other.",
        )
        for key in self.conditions:
            choices = {"": "As above", **self.rules}
            self.fields[f"in-{key}"] = forms.ChoiceField(
                label=f"In {key}", required=False, choices=choices, initial=by_name.get(key)
            )
        if labels := sorted({each.label for each in selected or offered} - {"", *self.conditions}):
            self.fields["labels"] = forms.MultipleChoiceField(
                label="Add a condition for each of these labels",
                required=False,
                choices=[(label, label) for label in labels],
                widget=forms.CheckboxSelectMultiple,
            )

    def by_condition(self) -> dict[str, str]:
        """Return the rule of each condition that has its own, new conditions included."""
        data = self.cleaned_data
        rules = {key: data[f"in-{key}"] for key in self.conditions if data.get(f"in-{key}")}
        return rules | {label: f"label:{label}" for label in data.get("labels", [])}

    def clean(self) -> None:
        chosen = self.by_condition()
        without = [key for key in self.conditions if key not in chosen]
        if self.rules and not self.cleaned_data.get("usual") and (without or not chosen):
            which = f" for {', '.join(without)}" if without else ""
            self.add_error("usual", f"Choose a translation{which}.")
