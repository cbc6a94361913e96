"""Guesses for the fields that the user did not map, from the columns' names and a sample of their values."""

import re
from collections.abc import Iterable

from analysis.tables import Table, fold, is_missing
from stimuli.importers.mapping import FIELDS, TEXTS, Mapping, find_columns

SCALES = {"ad": "adequacy", "adequacy": "adequacy", "fl": "fluency", "fluency": "fluency"}
# Columns that do not say which scale they are on.
RAW_NAMES = ("scores", "raw.scr", "raw_score", "score", "rating", "mean")
Z_NAMES = ("z.scr", "z_mean", "z_score", "meanscore")
METRICS = ("bleu", "chrf", "ter", "hter", "qe", "comet", "model_scores")
RATER_COLUMN = re.compile(r"(annotator|rater|judge)_?\d+")
SAMPLED = 200


def known_names(chosen: Mapping) -> list[str]:
    guessed = [name for field, about in FIELDS.items() for name in (field, *about.names.split())]
    return [*guessed, *RAW_NAMES, *Z_NAMES, *(column for columns in chosen.values() for column in columns)]


def complete_mapping(table: Table, chosen: Mapping) -> Mapping:
    mapping = {field: find_columns(table, field, names) for field, names in chosen.items()}
    _Guesser(table, mapping).guess()
    return {field: mapping[field] for field in FIELDS if mapping.get(field)}


class _Guesser:
    def __init__(self, table: Table, mapping: Mapping) -> None:
        self.table, self.mapping = table, mapping
        self.rows = table.rows[:: len(table.rows) // SAMPLED + 1]

    def guess(self) -> None:
        for field, about in FIELDS.items():
            if field not in ("score", "attribute", "passage_attribute"):
                self._first(field, [field, *about.names.split()])
        self._extra_references()
        self._unnamed_scale()
        if not self.mapping.get("translation"):
            self._one_column_for_each_system()
        free = self._free()
        metrics = [name for name in free if fold(name) in METRICS or f"{name}_settings" in free]
        self._offer("score", [name for name in metrics if self._has_numbers(name)])
        for field in ("attribute", "passage_attribute"):
            self._offer(field, [name for name in free if name.startswith(f"{field}_")])

    def _free(self) -> list[str]:
        used = {column for columns in self.mapping.values() for column in columns}
        return [column for column in self.table.columns if column not in used]

    def _offer(self, field: str, columns: list[str]) -> None:
        if columns:
            self.mapping.setdefault(field, columns)

    def _first(self, field: str, names: Iterable[str]) -> None:
        free = self._free()
        found = [column for column in map(self.table.find, names) if column in free and column]
        self._offer(field, [column for column in found if self._suits(field, column)][:1])

    def _suits(self, field: str, column: str) -> bool:
        """A column of another kind under a familiar name, such as `adequacy` in words, is left out."""
        values = self._values(column)
        if field in TEXTS:
            return fold(column) == field or not all(map(str.isdigit, values)) or not values
        if field.removesuffix("_z") in SCALES or field == "position":
            return not values or self._has_numbers(column)
        if field in ("tags", "source_tags"):
            return not values or any(re.match("(?i)(ok|bad|0|1)( |$)", value) for value in values)
        if field in ("category", "severity"):
            return all(self.table.find(name) or self.mapping.get(name) for name in ("category", "severity"))
        if field.endswith("_language"):
            return not all(len(value) > 3 and value.isalpha() for value in values)
        return True

    def _values(self, column: str) -> list[str]:
        index = self.table.columns.index(column)
        return [row[index].strip() for row in self.rows if not is_missing(row[index])]

    def _has_numbers(self, column: str) -> bool:
        return any(re.match(r"\W{0,2}\d", value) for value in self._values(column))

    def _prose_length(self, column: str) -> float:
        """The mean length of a column of sentences, and 0 for any other."""
        values = self._values(column)
        prose = [
            v for v in values if (" " in v or not v.isascii()) and 2 * sum(map(str.isalpha, v)) > len(v) / 2
        ]
        varied = 4 * len(set(values)) > len(values)
        return sum(map(len, prose)) / len(prose) if varied and 2 * len(prose) > len(values) else 0

    def _extra_references(self) -> None:
        numbered = [name for name in self._free() if re.fullmatch(r"ref(erence)?_?(\d+|[a-d])", fold(name))]
        if self.mapping.get("reference") != []:
            self.mapping["reference"] = self.mapping.get("reference", []) + sorted(numbered, key=fold)
            if not self.mapping["reference"]:
                del self.mapping["reference"]

    def _unnamed_scale(self) -> None:
        """Direct assessment means adequacy, unless the file's name or an ANNOTYPE column says otherwise."""
        if any(self.mapping.get(scale) for scale in SCALES.values()):
            return
        if kinds := self.table.find("annotype"):
            scales = {SCALES.get(fold(value)) for value in set(self.table.column(kinds))}
        else:
            words = re.split(r"[^a-z]+", self.table.name.lower())
            scales = {SCALES[word] for word in words if word in SCALES} or {"adequacy"}
        if len(scales) == 1 and (scale := scales.pop()):
            self._offer(scale, [name for name in self._free() if RATER_COLUMN.fullmatch(fold(name))])
            self._first(scale, RAW_NAMES)
            self._first(f"{scale}_z", Z_NAMES)

    def _one_column_for_each_system(self) -> None:
        lengths = {name: length for name in self._free() if (length := self._prose_length(name))}
        languages = [name for name in lengths if re.fullmatch("[a-z]{2}", fold(name))]
        if len(languages) == 2 and not {"source", "reference"} & self.mapping.keys():
            self.mapping.update(source=languages[:1], reference=languages[1:])
        if (
            model := self.mapping.get("reference") or self.mapping.get("source")
        ) and "system" not in self.mapping:
            usual = self._prose_length(model[0])
            others = [
                name for name in self._free() if fold(name) not in ("note", "notes", "comment", "comments")
            ]
            self._offer("translation", [name for name in others if lengths.get(name, 0) > usual / 4])
