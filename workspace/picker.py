"""The form in which a user corrects which column fills which field."""

from collections.abc import Iterable, Mapping

from django import forms
from django.http import QueryDict
from django.utils.text import Truncator

from analysis.errors import InputError
from workspace.matching import ColumnMap, Matching, TableField

# A browser sends nothing for a list with no selection. This hidden field tells that from a list not yet seen.
SEEN = "-seen"


class ColumnPicker(forms.Form):
    """A menu of the table's columns for each of `offered`, or for every field. Draw it with picker.html.

    A menu that `posted` says nothing about holds the matching's guess. `captions` describe columns.
    """

    def __init__(
        self,
        posted: QueryDict,
        guess: Matching,
        offered: Iterable[TableField] | None = None,
        *,
        prefix: str = "column",
        captions: Mapping[str, str] = {},
    ) -> None:
        data = posted.copy()
        super().__init__(data, prefix=prefix)
        self.guess, self.captions = guess, captions
        offered = guess.fields.values() if offered is None else offered
        self.offered = {field.name.replace(" ", ""): field for field in offered}
        # A column that fills a field without a menu cannot be freed here, so it is not on offer.
        self._available = set(guess.unused())
        for field in self.offered.values():
            self._available.update(guess.columns.get(field.name, ()))
        was_seen = self.add_prefix(SEEN) in posted
        for key, field in self.offered.items():
            guessed = guess.columns.get(field.name, [])
            self.fields[key] = self._menu(field, guessed)
            if self.add_prefix(key) not in posted and not (was_seen and field.repeatable):
                data.setlist(self.add_prefix(key), guessed)
        self.fields[SEEN] = forms.CharField(required=False, widget=forms.HiddenInput)
        data[self.add_prefix(SEEN)] = "yes"

    def _menu(self, field: TableField, guessed: list[str]) -> forms.Field:
        columns = [each for each in self.guess.table.columns if field.shares or each in self._available]
        menu: forms.ChoiceField
        if field.repeatable:
            # The guesses come first, where they can be seen, and in their order, which references keep.
            columns = [*guessed, *(each for each in columns if each not in guessed)]
            menu = forms.MultipleChoiceField(required=False, widget=forms.SelectMultiple({"size": 3}))
        else:
            menu = forms.ChoiceField(required=False)
        choices = [(column, self._caption(column)) for column in dict.fromkeys(columns)]
        choices.insert(len(guessed) if field.repeatable else 0, ("", "No column"))
        menu.choices = choices
        menu.label = field.label or field.name.replace("_", " ").capitalize()
        menu.help_text = field.help
        return menu

    def _caption(self, column: str) -> str:
        caption = f"{column}: {self.captions[column]}" if column in self.captions else column
        return caption if len(caption) <= 70 else Truncator(caption).chars(70)

    def chosen(self) -> ColumnMap:
        """Return the columns picked in each menu."""
        if not self.is_valid():
            raise InputError(f"{self.guess.table.name} lacks a column that was picked. Pick another below.")
        return {field.name: self._picked(key) for key, field in self.offered.items()}

    def matching(self) -> Matching:
        """Return the guess with the picks in place of its own columns."""
        picked = Matching(self.guess.table, self.guess.fields.values(), self.guess.set_aside)
        picked.columns = dict(self.guess.columns)
        picked.choose(self.chosen())
        return picked

    def _picked(self, key: str) -> list[str]:
        value = self[key].value()
        columns = value if self.offered[key].repeatable else [value]
        return [column for column in columns or () if column]

    def needs_a_look(self) -> bool:
        """Whether to show the menus unasked: a column is unused, or the user has changed one of them."""
        return bool(self.guess.unused()) or any(
            self._picked(key) != self.guess.columns.get(field.name, []) for key, field in self.offered.items()
        )

    def usual_menus(self) -> list[forms.BoundField]:
        return [self[key] for key in self.offered if not self._is_folded(key)]

    def rare_menus(self) -> list[forms.BoundField]:
        return [self[key] for key in self.offered if self._is_folded(key)]

    def _is_folded(self, key: str) -> bool:
        return self.offered[key].rare and not self._picked(key)
