"""The form in which a user corrects which column fills which field."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from django import forms
from django.forms.utils import ErrorDict
from django.http import QueryDict
from django.utils.text import Truncator

from analysis.batching import batches
from analysis.errors import ChoiceNeeded
from workspace.matching import ColumnMap, Matching, TableField

# This hidden field holds a digest of each menu's guess. A menu that comes back with that value was left
# alone, and follows the guess when another separator or sheet changes it.
SEEN = "-seen"
PAGE = "-page"
MENUS_AT_ONCE = 60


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
        guessed = {key: guess.columns.get(field.name, []) for key, field in self.offered.items()}
        seen = dict(each.rpartition(":")[::2] for each in posted.get(self.add_prefix(SEEN), "").split())
        for key, field in self.offered.items():
            self.fields[key] = self._menu(field, guessed[key])
            name = self.add_prefix(key)
            was_sent = name in posted or (field.repeatable and key in seen)
            if not was_sent or _digest(posted.getlist(name)) == seen.get(key):
                data.setlist(name, guessed[key])
        self.fields[SEEN] = forms.CharField(required=False, widget=forms.HiddenInput)
        data[self.add_prefix(SEEN)] = " ".join(f"{key}:{_digest(each)}" for key, each in guessed.items())
        self.fields[PAGE] = self._page_menu()

    def _menu(self, field: TableField, guessed: list[str]) -> forms.Field:
        menu: forms.ChoiceField
        if field.repeatable:
            menu = forms.MultipleChoiceField(required=False, widget=forms.SelectMultiple({"size": 3}))
        else:
            menu = forms.ChoiceField(required=False)
        # Listed only for the menus that are drawn, as a survey may have thousands of each.
        menu.choices = partial(self._choices, field, guessed)
        menu.label = field.label or field.name.replace("_", " ").capitalize()
        menu.help_text = field.help
        return menu

    def _choices(self, field: TableField, guessed: list[str]) -> list[tuple[str, str]]:
        columns = [each for each in self.guess.table.columns if field.shares or each in self._available]
        if field.repeatable:
            # The guesses come first, where they can be seen, and in their order, which references keep.
            columns = [*guessed, *columns]
        choices = [(column, self._caption(column)) for column in dict.fromkeys(columns)]
        choices.insert(len(guessed) if field.repeatable else 0, ("", "No column"))
        return choices

    def _page_menu(self) -> forms.Field:
        keys = list(self.offered)
        pages = [
            (str(number), f"{self.fields[page[0]].label} to {self.fields[page[-1]].label}")
            for number, page in enumerate(batches(keys, MENUS_AT_ONCE))
        ]
        hint = f"There are {len(keys):,} fields. Choose others and update the preview. Your picks are kept."
        return forms.ChoiceField(label="Fields shown", choices=pages, required=False, help_text=hint)

    def _caption(self, column: str) -> str:
        caption = f"{column}: {self.captions[column]}" if column in self.captions else column
        return caption if len(caption) <= 70 else Truncator(caption).chars(70)

    def chosen(self) -> ColumnMap:
        """Return the columns picked in each menu."""
        chosen = {field.name: self._picked(key) for key, field in self.offered.items()}
        everything = set(self.guess.table.columns)
        for field in self.offered.values():
            if not (everything if field.shares else self._available).issuperset(chosen[field.name]):
                name = self.guess.table.name
                raise ChoiceNeeded(f"{name} lacks a column that was picked. Pick another below.")
        return chosen

    def full_clean(self) -> None:
        """`chosen` checks the picks, without listing every menu's columns."""
        self._errors = ErrorDict()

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
        return bool(self.guess.unused()) or any(map(self._is_changed, self.offered))

    def page_menu(self) -> forms.BoundField | None:
        return self[PAGE] if len(self.offered) > MENUS_AT_ONCE else None

    def usual_menus(self) -> list[forms.BoundField]:
        return [self[key] for key in self._on_this_page() if not self._is_folded(key)]

    def rare_menus(self) -> list[forms.BoundField]:
        return [self[key] for key in self._on_this_page() if self._is_folded(key)]

    def picks_elsewhere(self) -> list[tuple[str, str]]:
        """Return the names and values that carry the other pages' picks through this one."""
        shown = set(self._on_this_page())
        return [
            (self.add_prefix(key), column)
            for key, field in self.offered.items()
            if key not in shown and (field.repeatable or self._is_changed(key))
            for column in self._picked(key) or [""]
        ]

    def _on_this_page(self) -> Sequence[str]:
        pages = {str(number): page for number, page in enumerate(batches(self.offered, MENUS_AT_ONCE))}
        return pages.get(self[PAGE].value()) or pages.get("0", [])

    def _is_changed(self, key: str) -> bool:
        return self._picked(key) != self.guess.columns.get(self.offered[key].name, [])

    def _is_folded(self, key: str) -> bool:
        return self.offered[key].rare and not self._picked(key)


def _digest(columns: list[str]) -> str:
    return f"{zlib.crc32(repr(list(filter(None, columns))).encode()):x}"
