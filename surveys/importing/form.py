"""The choices offered beside the preview of an uploaded file."""

import hashlib
from typing import Any

from django import forms
from django.utils.html import escape
from django.utils.text import Truncator

from analysis.tables import fold
from surveys.importing import mapping
from surveys.importing.mapping import Choices
from surveys.importing.rows import Editions
from surveys.importing.sheet import Sheet

MOST_PICKERS = 40
DETAIL_LABELS = {
    "participant": "Participant",
    "group": "Group",
    "status": "Finished or not",
    "seconds": "Seconds taken",
    "recruiter_id": "Recruiter ID, kept out of exports",
}


class MappingForm(forms.Form):
    def __init__(self, data: Any, sheet: Sheet, editions: Editions) -> None:
        super().__init__(data, label_suffix="")
        self.sheet, design = sheet, editions[-1][1]
        answers = mapping.answer_fields([design])
        matched = mapping.match_columns(sheet, answers, {})
        self.details = [name for name in DETAIL_LABELS if name not in answers]
        for name in self.details:
            self._pick(name, DETAIL_LABELS[name], self._columns(sheet.table.columns), matched.get(name))
        group_column = matched.get("group") if data is None else data.get("group")
        self._add_groups([group.key for group in design.groups], group_column)
        self.answers: list[str] = []
        if spare := mapping.unused_columns(sheet, matched):
            self._add_answers(answers, mapping.unfilled_fields(answers, matched), spare)
        meanings = [("codes", "Codes"), ("labels", "Labels")]
        self._pick("values", "Options are given as", meanings, empty="Codes or labels, as fits")

    def choices(self) -> Choices:
        chosen = self.cleaned_data
        rules = mapping.pairs(filter(str.strip, chosen.get("patterns", "").splitlines()), "FIELD=COLUMN")
        picked = {name: column for name in self.answers if (column := chosen[f"answer-{name}"])}
        return Choices(
            columns={**{name: chosen[name] for name in self.details}, **dict(rules), **picked},
            groups={value: chosen[field] for value, field in self.group_fields.items() if chosen[field]},
            group=chosen.get("everyone", ""),
            values=chosen["values"],
            ignore_others=chosen.get("ignore_others", False),
        )

    def _add_groups(self, keys: list[str], column: str | None) -> None:
        groups, known = [(key, key) for key in keys], {"", *map(fold, keys)}
        values = self.sheet.table.column(column) if column in self.sheet.table.columns else []
        unknown = sorted(value for value in set(map(str.strip, values)) if fold(value) not in known)
        # Named after the value, so that a choice never passes to another when the column changes.
        self.group_fields = {
            value: f"group-{hashlib.sha256(value.encode()).hexdigest()[:12]}"
            for value in unknown[:MOST_PICKERS]
        }
        for value, field in self.group_fields.items():
            self._pick(field, f"“{Truncator(value).chars(40)}” is the group", groups, empty="Choose")
        if not values and len(keys) > 1:
            self._pick("everyone", "Everyone in the file is in the group", groups, empty="Choose")

    def _add_answers(self, questions: dict[str, Any], unfilled: list[str], spare: list[str]) -> None:
        self.answers = unfilled[:MOST_PICKERS]
        for name in self.answers:
            self._pick(f"answer-{name}", name, self._columns(spare))
            self.fields[f"answer-{name}"].help_text = escape(Truncator(questions[name].text).chars(100))
        if unfilled:
            self.fields["patterns"] = forms.CharField(
                label="Many columns at once",
                required=False,
                widget=forms.Textarea(attrs={"rows": 3}),
                help_text="One rule a line, such as t*_trust=Trust_* to read t1_trust from Trust_1.",
            )
        self.fields["ignore_others"] = forms.BooleanField(label="Leave out other columns", required=False)

    def _columns(self, columns: list[str]) -> list[tuple[str, str]]:
        captions = self.sheet.captions
        return [
            (name, Truncator(f"{name}: {captions[name]}" if name in captions else name).chars(70))
            for name in columns
        ]

    def _pick(
        self, name: str, label: str, options: Any, initial: Any = None, empty: str = "No column"
    ) -> None:
        self.fields[name] = forms.ChoiceField(
            label=label, choices=[("", empty), *options], initial=initial, required=False
        )
