"""WMT's XML since 2021: documents, each with a source, references and systems' output."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import count
from typing import NoReturn
from xml.parsers import expat

import msgspec

from analysis.errors import InputError
from analysis.languages import normal_tag
from analysis.tables import Spool
from analysis.tables.files import MEGABYTE, MOST_ROWS
from analysis.tables.text import Text
from analysis.wording import counted, first_few
from stimuli.importers.lines.segments import ROOT, Segment
from stimuli.importers.pending import MOST_CHARACTERS, PendingImport, PendingRow, tidy, trimmed
from stimuli.importers.systems import spellings
from stimuli.importers.testsets import Pair, TestSet, chosen_pairs, entries_of
from workspace.progress import progress_bar

ROLES = {"src": "source", "ref": "reference", "hyp": "translation"}
DOCUMENT_FACTS = ("domain", "origlang", "testsuite")
MOST_DEPTH = 20
MOST_VERSIONS = 1000
MOST_PAIRS = 500
MOST_ELEMENTS = 3 * MOST_ROWS
LONGEST_TAG = 2 * MEGABYTE


def is_xml(start: str, suffix: str) -> bool:
    """Go by a file's first characters. The older SGML may also start with an XML declaration."""
    if ROOT.search(start[:1000]):
        return False
    if re.match(r"\s*<(\?xml|!DOCTYPE|dataset\b)", start):
        return True
    return start.lstrip().startswith("<") and (suffix == ".xml" or "<dataset" in start)


class Version(msgspec.Struct, array_like=True):
    """A document's source, or one reference or system's output."""

    role: str
    language: str
    # The system or the translator.
    name: str
    segments: dict[int, Segment] = {}


class Document(msgspec.Struct, array_like=True):
    id: str
    facts: dict[str, str]
    versions: list[Version] = []

    def of(self, role: str) -> list[Version]:
        return [version for version in self.versions if version.role == role]

    def pairs(self) -> list[Pair]:
        """Return its language pairs. With nothing but a source, the target language is empty."""
        source = next((version.language for version in self.of("source")), "")
        targets = dict.fromkeys(each.language for each in self.versions if each.role != "source")
        return [(source, target) for target in [each for each in targets if each] or [""]]


class _Parser:
    """Nothing outside the file is read, and no entity can be declared, so the text cannot grow."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.documents = Spool(Document)
        self.open_tags: list[str] = []
        self.elements = self.paragraph = self.characters = 0
        self.collection = ""
        self.document: Document | None = None
        self.version: Version | None = None
        self.segment: Segment | None = None
        self.pieces: list[str] = []
        self.expat = expat.ParserCreate()
        self.expat.buffer_text = True
        self.expat.StartElementHandler = self._start
        self.expat.EndElementHandler = self._end
        self.expat.CharacterDataHandler = self._text
        self.expat.StartDoctypeDeclHandler = self._doctype
        self.expat.SkippedEntityHandler = lambda entity, _: self._refuse(f"&{entity[:40]}; is not defined")

    def read(self, text: Text) -> Spool[Document]:
        stream, fed = text.stream(), 0
        try:
            while piece := stream.read(MEGABYTE):
                self.expat.Parse(piece, False)
                fed += len(piece.encode())
                # An unfinished tag is read again with each piece.
                if fed - self.expat.CurrentByteIndex > LONGEST_TAG + 4 * len(piece):
                    self._refuse(f"a tag or comment is over the limit of {LONGEST_TAG // MEGABYTE} MB")
            self.expat.Parse("", True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            raise InputError(f"{self.name}, line {error.lineno}: this is not valid XML ({cause}).") from error
        if not self.documents:
            raise InputError(f"{self.name} has no <seg> in a <src>, <ref> or <hyp>.")
        return self.documents

    def _refuse(self, cause: str) -> NoReturn:
        raise InputError(f"{self.name}, line {self.expat.CurrentLineNumber}: {cause}.")

    def _doctype(self, name: str, system_id: str | None, public_id: str | None, declares: int) -> None:
        if declares:
            self._refuse(
                "its DOCTYPE declares entities or defaults, which could expand without limit. "
                "WMT's XML has none, so remove it"
            )

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.open_tags and tag != "dataset":
            self._refuse(f"only WMT's XML can be imported, which starts with <dataset> and not <{tag[:40]}>")
        self.open_tags.append(tag)
        self.elements += 1
        if len(self.open_tags) > MOST_DEPTH:
            self._refuse(f"its elements are nested over the limit of {MOST_DEPTH} deep")
        if self.elements > MOST_ELEMENTS:
            self._refuse(f"the file is over the limit of {MOST_ELEMENTS:,} elements")
        if self.segment:
            self._refuse(f"<{tag[:40]}> stands inside a <seg>, which holds only text. Write < as &lt;")
        if tag == "seg":
            self._start_segment(attributes)
        elif tag == "p":
            self.paragraph += 1
        elif tag in ROLES:
            self._start_version(tag, attributes)
        elif tag == "doc":
            self._start_document(attributes)
        elif tag == "collection":
            self.collection = attributes.get("id", "")

    def _start_document(self, attributes: dict[str, str]) -> None:
        if self.document or not attributes.get("id", "").strip():
            self._refuse("a <doc> needs an id, and cannot stand inside another")
        facts = {name: attributes.get(name, "") for name in DOCUMENT_FACTS} | {"collection": self.collection}
        self.document = Document(tidy(attributes["id"]), {name: fact for name, fact in facts.items() if fact})

    def _start_version(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.document or self.version:
            self._refuse(f"<{tag}> must stand directly inside a <doc>")
        if len(self.document.versions) >= MOST_VERSIONS:
            self._refuse(f"this document is over the limit of {MOST_VERSIONS:,} references and systems")
        if tag == "src" and self.document.of("source"):
            self._refuse("this document has a second <src>")
        try:
            # wmt-wrap has written “language” where the schema has “lang”.
            language = normal_tag(attributes.get("lang") or attributes.get("language", ""))
        except ValueError as error:
            self._refuse(str(error))
        name = attributes.get("system" if tag == "hyp" else "translator", "")
        self.version, self.paragraph = Version(ROLES[tag], language, tidy(name)), 0
        self.document.versions.append(self.version)

    def _start_segment(self, attributes: dict[str, str]) -> None:
        if not self.version:
            if "supplemental" not in self.open_tags:
                self._refuse("this <seg> is in no <src>, <ref> or <hyp>")
            return
        number = attributes.get("id", "").strip()
        if not re.fullmatch("[0-9]{1,9}", number):
            self._refuse(f"a <seg> needs a whole number as its id, not “{number[:40]}”")
        if int(number) in self.version.segments:
            self._refuse(f"an earlier <seg> here also has the id {number}")
        self.segment = self.version.segments[int(number)] = Segment(self.expat.CurrentLineNumber, "")
        if self.version.role == "source":
            facts = {"paragraph": str(self.paragraph or ""), "type": attributes.get("type", "")}
            self.segment.attributes = {name: fact for name, fact in facts.items() if fact}
        self.pieces, self.characters = [], 0

    def _text(self, piece: str) -> None:
        if self.segment:
            self.pieces.append(piece)
            self.characters += len(piece)
            if self.characters > MOST_CHARACTERS:
                self._refuse(f"a segment is longer than {MOST_CHARACTERS:,} characters")

    def _end(self, tag: str) -> None:
        self.open_tags.pop()
        if self.segment:
            self.segment.text, self.segment = trimmed("".join(self.pieces)), None
        elif tag in ROLES:
            self.version = None
        elif tag == "doc" and self.document:
            if any(version.segments for version in self.document.versions):
                self.documents.append(self.document)
            self.document = None
        elif tag == "collection":
            self.collection = ""


def read_xml(text: Text, name: str) -> Spool[Document]:
    return _Parser(name).read(text)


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
