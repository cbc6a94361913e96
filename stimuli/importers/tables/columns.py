"""A mapped table. Short fields are in memory, as one list each, and the rest are read a row at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from analysis.languages import normal_tag
from analysis.tables import Table, fold
from stimuli.importers.languages import language_pair
from stimuli.importers.pending import IdScope, PendingImport, tidy
from stimuli.importers.tables import keys, mqm
from stimuli.importers.tables.fields import TEXTS
from stimuli.models import HUMAN_SCORES
from workspace.matching import ColumnMap

DEFAULT_SYSTEM = "mt"
LANGUAGE_FIELDS = ("languages", "source_language", "target_language")
# How a cell of these is read depends on the rest of its column.
SHORT_FIELDS = ("passage", "system", "label", "rater", "document", "score", *LANGUAGE_FIELDS, *HUMAN_SCORES)
# One row's tidied cells of the other fields, by column.
LongCells = dict[str, str]


class MappedTable:
    def __init__(
        self,
        pending: PendingImport,
        table: Table,
        mapping: ColumnMap,
        system: str,
        languages: tuple[str, str],
    ) -> None:
        self.pending, self.table, self.mapping = pending, table, mapping
        self.system, self.default_languages = system, languages
        self.short = table.narrowed(name for field in SHORT_FIELDS for name in mapping.get(field, ()))
        self._cells: dict[str, list[str]] = {}
        # The column that says how each metric was made, if there is one.
        self.settings = {
            fold(name): table.find(f"{fold(name)}_settings") or "" for name in mapping.get("score", ())
        }
        long = [name for field, names in mapping.items() if field not in SHORT_FIELDS for name in names]
        self._places = {name: table.columns.index(name) for name in [*long, *self.settings.values()] if name}
        self.is_mqm = "severity" in mapping
        self.brings_texts = any(field in mapping for field in TEXTS)

    @cached_property
    def is_wide(self) -> bool:
        """Whether each system has a column of its own."""
        return len(self.mapping.get("translation", ())) > 1

    def cells(self, field: str) -> list[str]:
        """Return a short field's tidied cells, or empty ones if it has no column."""
        if field not in self.mapping:
            return self._empty_cells
        if field not in self._cells:
            self._cells[field] = list(map(tidy, self.short.column(self.mapping[field][0])))
        return self._cells[field]

    @cached_property
    def _empty_cells(self) -> list[str]:
        return [""] * len(self.table.rows)

    def long_cells(self, index: int) -> LongCells:
        row = self.table.rows[index]
        return {name: tidy(row[place]) for name, place in self._places.items()}

    def cell(self, row: LongCells, field: str) -> str:
        return row[self.mapping[field][0]] if field in self.mapping else ""

    def text(self, row: LongCells, field: str) -> str:
        cell = self.cell(row, field)
        return mqm.unmarked(cell) if self.is_mqm else cell

    def _texts(self, field: str) -> Iterator[str]:
        place = self._places[self.mapping[field][0]]
        cells = (tidy(row[place]) for row in self.table.rows)
        return map(mqm.unmarked, cells) if self.is_mqm else cells

    @cached_property
    def languages(self) -> list[tuple[str, str]]:
        """Each row's two languages: from its cells, else as given, else from a header such as cs, en."""
        named = [fold(self.mapping.get(field, [""])[0]) for field in ("source", "reference")]
        in_header = named if all(len(name) == 2 and name.isalpha() for name in named) else ["", ""]
        usual = [given or name for given, name in zip(self.default_languages, in_header, strict=True)]
        found = []
        shared: dict[tuple[str, str], tuple[str, str]] = {}
        rows = zip(self.table.lines, *map(self.cells, LANGUAGE_FIELDS), strict=True)
        for line, pair, source, target in rows:
            try:
                first, second = language_pair(pair)
                both = normal_tag(source) or first or usual[0], normal_tag(target) or second or usual[1]
                found.append(shared.setdefault(both, both))
            except ValueError as error:
                self.pending.refuse((self.table.name, line), str(error))
        self.pending.check()
        return found

    @cached_property
    def pairs(self) -> list[str]:
        names = {pair: "-".join(pair) if all(pair) else "" for pair in set(self.languages)}
        return [names[pair] for pair in self.languages]

    def _scopes(self) -> list[IdScope]:
        shared: dict[IdScope, IdScope] = {}
        return [
            shared.setdefault(each, each) for each in zip(self.pairs, self.cells("document"), strict=True)
        ]

    @cached_property
    def ids(self) -> list[str]:
        return list(keys.plain_ids(self.cells("passage")))

    @cached_property
    def labels(self) -> list[str]:
        return _one_spelling(self.cells("label"))

    @cached_property
    def systems(self) -> list[str]:
        if "system" in self.mapping:
            return _one_spelling(self.cells("system"))
        if self.system or "translation" not in self.mapping:
            return [self.system] * len(self.ids)
        if "label" in self.mapping and "passage" in self.mapping:
            passages = zip(self.ids, self._scopes(), strict=True)
            if keys.varies(zip(passages, self.labels, strict=True)):
                return self.labels  # only their labels tell a passage's translations apart
        return [DEFAULT_SYSTEM] * len(self.ids)

    def passage_keys(self) -> list[str]:
        if "passage" in self.mapping:
            return keys.keys_from_ids(self.pending, self.ids, self._scopes())
        texts: dict[str, Iterable[str]] = {
            field: self._texts(field) for field in ("source", "reference") if field in self.mapping
        }
        if not texts:
            first = self.mapping["translation"][:1] * len(self.ids)
            texts = {"text": self._texts("translation"), "system": first if self.is_wide else self.systems}
        else:
            if "document" in self.mapping:
                texts["document"] = self.cells("document")
            if len(set(self.pairs)) > 1:
                texts["source_language"] = (source for source, _ in self.languages)
                texts["target_language"] = (target for _, target in self.languages)
        voices = None if self.is_mqm else zip(self.systems, self.cells("rater"), strict=True)
        return keys.keys_from_texts(self.pending, texts, voices)

    @cached_property
    def ids_are_numbers(self) -> bool:
        return all(each.isdecimal() and len(each) <= 9 for each in self.ids)

    def attributes(self, row: LongCells, field: str) -> dict[str, str]:
        if field not in self.mapping:
            return {}
        cells = {name.removeprefix(f"{field}_"): row[name] for name in self.mapping[field]}
        return {name: cell for name, cell in cells.items() if cell}

    @cached_property
    def metrics(self) -> dict[str, list[float | None]]:
        return {fold(name): self.short.numbers(name) for name in self.mapping.get("score", ())}


def _one_spelling(names: list[str]) -> list[str]:
    """Names that differ only in letter case take the commonest spelling."""
    usual = {name.casefold(): name for name, _ in reversed(Counter(names).most_common())}
    return [usual[name.casefold()] for name in names]
