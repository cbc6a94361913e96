"""The choices offered beside the preview of an uploaded file."""

import hashlib

from django import forms
from django.http import QueryDict
from django.utils.text import Truncator

from analysis.spec.design import Design
from analysis.tables import fold
from surveys.importing import mapping
from surveys.importing.mapping import DETAILS, ImportChoices
from surveys.importing.renamed import FormerNames, as_exported, former_names
from surveys.importing.rows import Editions
from surveys.importing.sheet import Sheet
from surveys.questions.cells import whole_number
from workspace.matching import TableField, split_pairs
from workspace.picker import ColumnPicker

MOST_MENUS = 40
# Only our own export has a version and an origin, and it names them so.
PICKED_DETAILS = ("participant", "group", "status", "seconds", "recruiter_id")


def response_picker(posted: QueryDict, sheet: Sheet, design: Design) -> ColumnPicker:
    """Return menus for the details, and for answers without a column if the file has columns to spare."""
    answers = mapping.answer_fields([design])
    guess = mapping.match_responses(sheet, answers, {})
    offered = [DETAILS[name] for name in PICKED_DETAILS if name not in answers]
    if mapping.unused_columns(sheet, guess):
        for name in mapping.unfilled_fields(answers, mapping.single_columns(guess))[:MOST_MENUS]:
            offered.append(TableField(name, Truncator(answers[name].text).chars(100), label=name))
    return ColumnPicker(posted, guess, offered, captions=sheet.captions)


def _former_names(picker: ColumnPicker, editions: Editions) -> list[FormerNames]:
    """Return the earlier names that the file may have, if it is an export of earlier versions only."""
    *earlier, (newest, design) = editions
    numbers = set(map(whole_number, set(picker.guess.cells("version"))))
    versions = {version.number for version, _ in earlier if version.number in numbers}
    if not versions or numbers - versions - {None}:
        return []
    designs = {version.number: version.design for version, _ in earlier} | {newest.number: design}
    return list(former_names(designs, versions, picker.guess.table.columns))


class ReadingForm(forms.Form):
    """The choices that go with a `response_picker`: what the groups are called, and how to read the rest."""

    def __init__(
        self, data: QueryDict | None, picker: ColumnPicker, sheet: Sheet, editions: Editions
    ) -> None:
        super().__init__(data, label_suffix="")
        self.sheet = sheet
        newest, design = editions[-1]
        self.former_names = _former_names(picker, editions)
        if self.former_names:
            self._add_ages(newest.number)
        questions = mapping.answer_fields([design])
        picked = {name: columns[0] if columns else "" for name, columns in picker.chosen().items()}
        self.details = {name: column for name, column in picked.items() if name not in questions}
        self.answers = {name: column for name, column in picked.items() if name in questions}
        self._add_groups([group.key for group in design.groups], self.details.get("group"))
        if self.answers:
            self.fields["patterns"] = forms.CharField(
                label="Many columns at once",
                required=False,
                widget=forms.Textarea(attrs={"rows": 3}),
                help_text="One rule a line, such as t*_trust=Trust_* to read t1_trust from Trust_1.",
            )
        meanings = [("codes", "Codes"), ("labels", "Labels")]
        self._add_menu("values", "Options are given as", meanings, empty="Codes or labels, as fits")
        if mapping.unused_columns(sheet, picker.guess):
            self.fields["ignore_others"] = forms.BooleanField(label="Leave out other columns", required=False)

    def choices(self) -> ImportChoices:
        chosen = self.cleaned_data
        rules = split_pairs(filter(str.strip, chosen.get("patterns", "").splitlines()), "FIELD=COLUMN")
        # An answer whose menu is left empty may still get a column from a rule.
        answers = {name: column for name, column in self.answers.items() if column}
        groups = {value: chosen[field] for value, field in self.group_fields.items() if chosen[field]}
        exported = ImportChoices()
        if chosen.get("exported"):
            exported = as_exported(self.former_names, int(chosen["exported"]))
        return ImportChoices(
            columns=self.details | exported.columns | dict(rules) | answers,
            groups=exported.groups | groups,
            group=chosen.get("everyone", ""),
            values=chosen["values"],
            ignore_others=chosen.get("ignore_others", False),
        )

    def _add_ages(self, newest: int) -> None:
        days = [former.newest for former in self.former_names]
        ages = [(str(day), f"While version {day} was the newest") for day in days]
        ages.append((str(newest), f"Since version {days[-1] + 1} was published"))
        self._add_menu("exported", "The file was exported", ages, empty="Choose")
        self.fields["exported"].help_text = "Some of its names have stood for different things."

    def _add_groups(self, keys: list[str], column: str | None) -> None:
        groups, known = [(key, key) for key in keys], {"", *map(fold, keys)}
        values = self.sheet.table.column(column) if column else []
        unknown = sorted(value for value in set(map(str.strip, values)) if fold(value) not in known)
        # Named after the value, so that a choice never passes to another when the column changes.
        self.group_fields = {
            value: f"group-{hashlib.sha256(value.encode()).hexdigest()[:12]}"
            for value in unknown[:MOST_MENUS]
        }
        for value, field in self.group_fields.items():
            self._add_menu(field, f"“{Truncator(value).chars(40)}” is the group", groups, empty="Choose")
        if not values and len(keys) > 1:
            self._add_menu("everyone", "Everyone in the file is in the group", groups, empty="Choose")

    def _add_menu(self, name: str, label: str, options: list[tuple[str, str]], empty: str) -> None:
        self.fields[name] = forms.ChoiceField(label=label, choices=[("", empty), *options], required=False)
