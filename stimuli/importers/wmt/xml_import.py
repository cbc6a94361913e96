"""From the documents of WMT's XML to passages and translations."""

from collections import Counter
from collections.abc import Collection
from itertools import count

from analysis.errors import InputError
from analysis.tables import Spool
from analysis.tables.files import MOST_ROWS
from analysis.wording import counted, first_few
from stimuli.importers.lines.segments import Segment
from stimuli.importers.pending import PendingImport, PendingRow, tidy
from stimuli.importers.systems import spellings
from stimuli.importers.testsets import Pair, TestSet, chosen_pairs, entries_of
from stimuli.importers.wmt.xml import ROLES, Document, Version
from workspace.progress import progress_bar

MOST_PAIRS = 500


class _Keys:
    """Names a pair's segments: as the passage in the same place of the same document, or by a new number."""

    def __init__(self, pending: PendingImport, test_set: TestSet, *, beside_others: bool) -> None:
        self.by_place = test_set.by_place
        self.prefix = test_set.prefix(pending, beside_others=beside_others)
        # Passages without documents came from the same test set as plain text, so they are met in order.
        self.numbers = count(max(test_set.numbered, default=0) + 1 if test_set.documents else 1)
        self.seen: Counter[tuple[str, int]] = Counter()

    def key(self, document: str, position: int) -> str:
        known, times = self.by_place.get((document, position), []), self.seen[document, position]
        if times < len(known):
            self.seen[document, position] += 1
            return known[times]
        return f"{self.prefix}{next(self.numbers)}"


class XmlImport:
    """`roles` are the parts to take beside the source."""

    def __init__(
        self, pending: PendingImport, name: str, documents: Spool[Document], roles: Collection[str]
    ) -> None:
        self.pending, self.name, self.documents, self.roles = pending, name, documents, roles
        self.pairs: dict[Pair, None] = {}
        self.names: dict[str, Counter[str]] = {role: Counter() for role in ROLES.values()}
        self.in_test_suites = passages = 0
        for document in documents:
            self.pairs |= dict.fromkeys(document.pairs())
            passages += len(document.pairs()) * max(len(each.segments) for each in document.versions)
            if passages > MOST_ROWS or len(self.pairs) > MOST_PAIRS:
                raise InputError(
                    f"{name} is over the limit of {MOST_ROWS:,} segments or {MOST_PAIRS} language pairs."
                )
            self.in_test_suites += "testsuite" in document.facts
            for version in document.versions:
                if version.role in roles:
                    self.names[version.role][version.name] += 1

    def run(self, given: Pair, system: str, unnamed_system: str) -> None:
        """`system` renames the output, if there is only one system's."""
        written = self.names["translation"]
        renamed = {
            name: system if system and len(written) == 1 else name or unnamed_system for name in written
        }
        usual = spellings(renamed.values(), self.pending.systems)
        self.systems = {name: usual[new_name] for name, new_name in renamed.items()}
        completed = {pair: self._completed(pair) for pair in self.pairs}
        chosen = chosen_pairs(dict.fromkeys(completed.values()), given, self.name)
        entries = entries_of(self.pending)
        keys = {}
        for pair in set(chosen.values()):
            test_set = TestSet(entries, pair)
            test_set.require_one_pair(self.name)
            keys[pair] = _Keys(self.pending, test_set, beside_others=len(chosen) > 1)
        for document in progress_bar("documents", self.documents, len(self.documents)):
            for found in document.pairs():
                if stored_as := chosen.get(completed[found]):
                    self._import(document, found[1], stored_as, keys[stored_as])
        self.pending.notes.append(self._note())
        self.pending.check()

    def _completed(self, pair: Pair) -> Pair:
        """A document that nobody translated is for the same language as the others, if they have one."""
        targets = {target for source, target in self.pairs if source == pair[0] and target}
        return (pair[0], targets.pop()) if not pair[1] and len(targets) == 1 else pair

    def _import(self, document: Document, target: str, pair: Pair, keys: _Keys) -> None:
        translated = [
            each
            for each in document.versions
            if each.role != "source" and each.role in self.roles and each.language in (target, "")
        ]
        references = sorted((each for each in translated if each.role == "reference"), key=lambda v: v.name)
        outputs = [each for each in translated if each.role == "translation"]
        sources = next((version.segments for version in document.of("source")), {})
        found: dict[int, list[tuple[Version, Segment]]] = {position: [] for position in sources}
        for version in (*references, *outputs):
            for position, segment in version.segments.items():
                if sources and position not in sources:
                    cause = f"the source of “{document.id}” has no segment {position}"
                    self.pending.refuse((self.name, segment.line), cause)
                else:
                    found.setdefault(position, []).append((version, segment))
        for position, translations in sorted(found.items()):
            source = sources.get(position) or Segment(translations[0][1].line, "")
            key = keys.key(document.id, position)
            passage = self.pending.find(key)
            self.pending.describe(
                passage,
                key,
                (self.name, source.line),
                source=source.text,
                document=document.id,
                position=position,
                source_language=pair[0],
                target_language=pair[1],
                attributes=document.facts | source.attributes,
            )
            self._add_translations(passage, translations)
            self.pending.put(passage)

    def _add_translations(self, passage: PendingRow, translations: list[tuple[Version, Segment]]) -> None:
        for version, segment in translations:
            place = self.name, segment.line
            if version.role == "translation":
                self.pending.translation(passage, self.systems[version.name], place, text=segment.text)
            elif not passage["reference"]:
                self.pending.give(passage, place, reference=segment.text)
            elif segment.text:
                others = passage["extra_references"]
                if tidy(segment.text) not in map(tidy, [passage["reference"], *others]):
                    passage.given["extra_references"] = [*others, segment.text]

    def _note(self) -> str:
        parts = [counted(len(self.documents), "document")]
        if self.in_test_suites:
            parts[0] += f" ({self.in_test_suites:,} in test suites)"
        if references := self.names["reference"]:
            parts.append(counted(len(references), "reference"))
        if systems := list(dict.fromkeys(self.systems.values())):
            parts.append(f"the output of {first_few(systems)}")
        return f"{self.name}: {'; '.join(parts)}."
