"""WMT's XML since 2021: documents, each with a source, references and systems' output."""

import re
from typing import NoReturn
from xml.parsers import expat

import msgspec

from analysis.errors import InputError
from analysis.languages import normal_tag
from analysis.tables import Spool
from analysis.tables.files import MEGABYTE, MOST_ROWS
from analysis.tables.text import Text
from stimuli.importers.lines.segments import ROOT, Segment
from stimuli.importers.pending import MOST_CHARACTERS, tidy, trimmed
from stimuli.importers.testsets import Pair

ROLES = {"src": "source", "ref": "reference", "hyp": "translation"}
DOCUMENT_FACTS = ("domain", "origlang", "testsuite")
MOST_DEPTH = 20
MOST_VERSIONS = 1000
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
