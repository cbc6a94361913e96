"""Importing a table, whose rows bring texts, or scores for translations that are already there."""

import re
from collections import Counter
from functools import cached_property

from analysis.errors import InputError
from stimuli.importers.pending import FileLine, PendingRow
from stimuli.importers.systems import KnownSystems
from stimuli.importers.tables import mqm
from stimuli.importers.tables.columns import MappedTable
from stimuli.importers.tables.fields import TEXTS
from stimuli.importers.tables.ratings import TableRatings
from stimuli.importers.tags import word_values
from stimuli.models import HUMAN_SCORES

WORD_FIELDS = ("words", "tags", "source_words", "source_tags", "alignments")
OF_ONE_TRANSLATION = {*HUMAN_SCORES, *WORD_FIELDS, "label", "score", "attribute", "severity"}


class TableImport(MappedTable):
    def run(self) -> None:
        self._check_mapping()
        ratings = TableRatings(self.table, self.mapping, self.cells("rater"), self.pairs)
        self.known = KnownSystems(self.pending)
        annotations = mqm.Annotations()
        word_fields = [field for field in WORD_FIELDS if field in self.mapping]
        for index, (line, key) in enumerate(zip(self.table.lines, self.passage_keys(), strict=True)):
            place = self.table.name, line
            try:
                passage = self._passage(key, index, place)
                translation = self._translation(passage, index, place)
                ratings.add(self.pending, translation, index, place)
                if translation and self.is_mqm:
                    fields = ("source", "translation", "category", "severity", "rater")
                    annotations.add(translation, *(self.cells(field)[index] for field in fields))
                if translation and word_fields:
                    cells = {field: self.cells(field)[index] for field in word_fields}
                    self.pending.give(translation, place, **word_values(passage, translation, cells))
            except ValueError as error:
                self.pending.refuse(place, str(error))
        self.known.report(self.table)
        self.pending.check()
        ratings.finish(self.pending)
        annotations.finish()

    def _check_mapping(self) -> None:
        name, mapped = self.table.name, self.mapping.keys()
        if not self.table.rows:
            raise InputError(f"{name} has no rows below its header.")
        if not self.brings_texts and not ("passage" in mapped and OF_ONE_TRANSLATION & mapped):
            raise InputError(
                f"{name} has no column that is recognised as the source, reference or translation, nor IDs "
                f"with scores. {self.table.contents()} "
                "Say which column holds what (--map translation=COLUMN)."
            )
        shared = sorted({"system", *OF_ONE_TRANSLATION} & mapped)
        if self.is_wide and shared:
            raise InputError(
                f"{name} has a column for each system, so it is not clear whose {shared[0]} a row gives. "
                f"Leave the {shared[0]} out (--map {shared[0]}=), or import one system at a time."
            )

    def _passage(self, key: str, index: int, place: FileLine) -> PendingRow:
        if "passage" in self.mapping and not self.ids[index]:
            raise ValueError("the passage ID is empty")
        if "rater" in self.mapping and not self.cells("rater")[index]:
            raise ValueError("the rater is empty")
        source, reference, text = (self.texts[field][index] for field in TEXTS)
        if key not in self.pending.passages and not (source or reference or text):
            raise ValueError("the row has no text" if self.brings_texts else f"there is no passage “{key}”")
        if not self.brings_texts:
            return self.pending.passages[key]
        others = [self.column(name)[index] for name in self.mapping.get("reference", ())[1:]]
        return self.pending.passage(
            key,
            place,
            source=source,
            reference=reference,
            extra_references=list(filter(None, others)),
            context=self.cells("context")[index],
            document=self.cells("document")[index],
            position=self._position(key, index),
            source_language=self.languages[index][0],
            target_language=self.languages[index][1],
            attributes=self.attributes("passage_attribute", index),
        )

    def _position(self, key: str, index: int) -> int | None:
        if "position" in self.mapping:
            cell = self.cells("position")[index].removesuffix(".0")
            if cell and not re.fullmatch(r"\d{1,9}", cell):
                raise ValueError(f"the position “{cell[:40]}” is not a whole number")
            return int(cell) if cell else None
        if self.ids_are_numbers:
            return int(self.ids[index])
        if key not in self.pending.passages:
            self.last_positions[self.cells("document")[index]] += 1
        return self.last_positions[self.cells("document")[index]]

    @cached_property
    def last_positions(self) -> Counter[str]:
        last: Counter[str] = Counter()
        for passage in self.pending.passages.values():
            last[passage["document"]] = max(last[passage["document"]], passage["position"] or 0)
        return last

    def _translation(self, passage: PendingRow, index: int, place: FileLine) -> PendingRow | None:
        if self.is_wide:
            for name in self.mapping["translation"]:
                self.pending.translation(passage, name, place, text=self.column(name)[index])
            return None
        system = self.systems[index]
        if "translation" in self.mapping:
            if not system:
                raise ValueError("the system is empty")
        elif OF_ONE_TRANSLATION.isdisjoint(self.mapping):
            return None
        else:
            system = self.known.system(passage, system)
            if not system:
                return None
        scores = {name: column[index] for name, column in self.metrics.items() if column[index] is not None}
        return self.pending.translation(
            passage,
            system,
            place,
            text=self.texts["translation"][index],
            label=self.labels[index],
            attributes=self.attributes("attribute", index),
            scores=scores,
            score_settings={name: self.settings[name][index] or f"from {self.table.name}" for name in scores},
        )
