"""Importing a table, whose rows bring texts, or scores for translations that are already there."""

import re
from collections import Counter
from functools import cached_property

from analysis.errors import InputError
from stimuli.importers import mqm
from stimuli.importers.columns import Columns
from stimuli.importers.draft import Entry, Place
from stimuli.importers.mapping import TEXTS
from stimuli.importers.ratings import Ratings
from stimuli.importers.systems import KnownSystems
from stimuli.importers.tags import word_values
from stimuli.models import HUMAN_SCORES

WORD_FIELDS = ("words", "tags", "source_words", "source_tags", "alignments")
OF_ONE_TRANSLATION = {*HUMAN_SCORES, *WORD_FIELDS, "label", "score", "attribute", "severity"}


class TableImport(Columns):
    def run(self) -> None:
        self._check_mapping()
        ratings = Ratings(self.table, self.mapping, self.cells("rater"), self.pairs)
        self.known = KnownSystems(self.draft)
        annotations = mqm.Annotations()
        word_fields = [field for field in WORD_FIELDS if field in self.mapping]
        for index, (line, key) in enumerate(zip(self.table.lines, self.passage_keys(), strict=True)):
            place = self.table.name, line
            try:
                passage = self._passage(key, index, place)
                translation = self._translation(passage, index, place)
                ratings.add(self.draft, translation, index, place)
                if translation and self.is_mqm:
                    fields = ("source", "translation", "category", "severity", "rater")
                    annotations.add(translation, *(self.cells(field)[index] for field in fields))
                if translation and word_fields:
                    cells = {field: self.cells(field)[index] for field in word_fields}
                    self.draft.give(translation, place, **word_values(passage, translation, cells))
            except ValueError as error:
                self.draft.refuse(place, str(error))
        self.known.report(self.table)
        self.draft.check()
        ratings.finish(self.draft)
        annotations.finish()

    def _check_mapping(self) -> None:
        name, mapped = self.table.name, self.mapping.keys()
        if not self.table.rows:
            raise InputError(f"{name} has no rows below its header.")
        if not self.brings_texts and not ("passage" in mapped and OF_ONE_TRANSLATION & mapped):
            columns = ", ".join(column[:40] for column in self.table.columns[:40])
            raise InputError(
                f"{name} has no column that is recognised as the source, reference or translation, nor IDs "
                f"with scores. Map them, as in --map translation=COLUMN. Its columns are: {columns}."
            )
        if self.is_wide and (shared := sorted({"system", *OF_ONE_TRANSLATION} & mapped)):
            raise InputError(
                f"{name} has a column for each system, so it is not clear whose {shared[0]} a row gives. "
                f"Leave the {shared[0]} out (--map {shared[0]}=), or import one system at a time."
            )

    def _passage(self, key: str, index: int, place: Place) -> Entry:
        if "passage" in self.mapping and not self.ids[index]:
            raise ValueError("the passage ID is empty")
        if "rater" in self.mapping and not self.cells("rater")[index]:
            raise ValueError("the rater is empty")
        source, reference, text = (self.texts[field][index] for field in TEXTS)
        if key not in self.draft.passages and not (source or reference or text):
            raise ValueError("the row has no text" if self.brings_texts else f"there is no passage “{key}”")
        if not self.brings_texts:
            return self.draft.passages[key]
        others = [self.column(name)[index] for name in self.mapping.get("reference", ())[1:]]
        return self.draft.passage(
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
        if key not in self.draft.passages:
            self.last_positions[self.cells("document")[index]] += 1
        return self.last_positions[self.cells("document")[index]]

    @cached_property
    def last_positions(self) -> Counter[str]:
        last: Counter[str] = Counter()
        for passage in self.draft.passages.values():
            last[passage["document"]] = max(last[passage["document"]], passage["position"] or 0)
        return last

    def _translation(self, passage: Entry, index: int, place: Place) -> Entry | None:
        if self.is_wide:
            for name in self.mapping["translation"]:
                self.draft.translation(passage, name, place, text=self.column(name)[index])
            return None
        system = self.systems[index]
        if "translation" in self.mapping:
            if not system:
                raise ValueError("the system is empty")
        elif OF_ONE_TRANSLATION.isdisjoint(self.mapping) or not (
            system := self.known.system(passage, system)
        ):
            return None
        scores = {name: column[index] for name, column in self.metrics.items() if column[index] is not None}
        return self.draft.translation(
            passage,
            system,
            place,
            text=self.texts["translation"][index],
            label=self.labels[index],
            attributes=self.attributes("attribute", index),
            scores=scores,
            score_settings={name: self.settings[name][index] or f"from {self.table.name}" for name in scores},
        )
