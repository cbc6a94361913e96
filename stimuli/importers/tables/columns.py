"""A mapped table, seen as one list of values for each field."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from analysis.tables import Table, fold
from stimuli.importers.languages import language, language_pair
from stimuli.importers.pending import PendingImport, tidy
from stimuli.importers.tables import keys, mqm
from stimuli.importers.tables.fields import TEXTS
from workspace.matching import ColumnMap

DEFAULT_SYSTEM = "mt"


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
        self.columns: dict[str, list[str]] = {}
        self.is_mqm = "severity" in mapping
        self.brings_texts = any(field in mapping for field in TEXTS)

    @cached_property
    def is_wide(self) -> bool:
        """Whether each system has a column of its own."""
        return len(self.mapping.get("translation", ())) > 1

    def column(self, name: str) -> list[str]:
        """Return a column's tidied cells, or empty ones for the empty name."""
        if name not in self.columns:
            cells = self.table.column(name) if name else [""] * len(self.table.rows)
            self.columns[name] = list(map(tidy, cells))
        return self.columns[name]

    def cells(self, field: str) -> list[str]:
        return self.column(self.mapping[field][0] if field in self.mapping else "")

    @cached_property
    def texts(self) -> dict[str, list[str]]:
        if self.is_mqm:
            return {field: list(map(mqm.unmarked, self.cells(field))) for field in TEXTS}
        return {field: self.cells(field) for field in TEXTS}

    @cached_property
    def languages(self) -> list[tuple[str, str]]:
        """Each row's two languages: from its cells, else as given, else from a header such as cs, en."""
        named = [fold(self.mapping.get(field, [""])[0]) for field in ("source", "reference")]
        in_header = named if all(len(name) == 2 and name.isalpha() for name in named) else ["", ""]
        usual = [given or name for given, name in zip(self.default_languages, in_header, strict=True)]
        found = []
        fields = ("languages", "source_language", "target_language")
        for line, pair, source, target in zip(self.table.lines, *map(self.cells, fields), strict=True):
            try:
                first, second = language_pair(pair)
                found.append((language(source) or first or usual[0], language(target) or second or usual[1]))
            except ValueError as error:
                self.pending.refuse((self.table.name, line), str(error))
        self.pending.check()
        return found

    @cached_property
    def pairs(self) -> list[str]:
        names = {pair: "-".join(pair) if all(pair) else "" for pair in set(self.languages)}
        return [names[pair] for pair in self.languages]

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
            rows = set(zip(self.ids, self.pairs, self.cells("document"), self.labels, strict=True))
            if len({row[:-1] for row in rows}) < len(rows):
                return self.labels  # only their labels tell a passage's translations apart
        return [DEFAULT_SYSTEM] * len(self.ids)

    def passage_keys(self) -> list[str]:
        if "passage" in self.mapping:
            return keys.keys_from_ids(
                self.pending, self.ids, list(zip(self.pairs, self.cells("document"), strict=True))
            )
        texts: dict[str, Sequence[str]] = {
            f: self.texts[f] for f in ("source", "reference") if f in self.mapping
        }
        if not texts:
            first = self.mapping["translation"][:1] * len(self.ids)
            texts = {"text": self.texts["translation"], "system": first if self.is_wide else self.systems}
        else:
            if "document" in self.mapping:
                texts["document"] = self.cells("document")
            if len(set(self.pairs)) > 1:
                texts["source_language"], texts["target_language"] = zip(*self.languages, strict=True)
        voices = None if self.is_mqm else list(zip(self.systems, self.cells("rater"), strict=True))
        return keys.keys_from_texts(self.pending, texts, voices)

    @cached_property
    def ids_are_numbers(self) -> bool:
        return all(each.isdecimal() and len(each) <= 9 for each in self.ids)

    def attributes(self, field: str, index: int) -> dict[str, str]:
        if field not in self.mapping:
            return {}
        cells = {name.removeprefix(f"{field}_"): self.column(name)[index] for name in self.mapping[field]}
        return {name: cell for name, cell in cells.items() if cell}

    @cached_property
    def metrics(self) -> dict[str, list[float | None]]:
        return {fold(name): self.table.numbers(name) for name in self.mapping.get("score", ())}

    @cached_property
    def settings(self) -> dict[str, list[str]]:
        return {name: self.column(self.table.find(f"{name}_settings") or "") for name in self.metrics}


def _one_spelling(names: list[str]) -> list[str]:
    """Names that differ only in letter case take the commonest spelling."""
    usual = {name.casefold(): name for name, _ in reversed(Counter(names).most_common())}
    return [usual[name.casefold()] for name in names]
