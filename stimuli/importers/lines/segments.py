"""Files of segments in the same order: plain text with one on each line, or WMT's SGML."""

import html
import re
from dataclasses import dataclass, field
from itertools import islice

import msgspec

from analysis.errors import InputError
from analysis.languages import normal_tag
from analysis.tables import Spool
from analysis.tables.text import Text
from stimuli.importers.pending import tidy, trimmed

ROLES = {"srcset": "source", "refset": "reference", "tstset": "translation"}
ROOT = re.compile(r"(?i)<(srcset|refset|tstset)\b([^<>]*)>")
# The files are not XML: a bare & or < in a segment is text.
TAG = re.compile(r"(?i)<(doc|seg|/seg)((?:\s[^<>]*)?)>")
ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")


class Segment(msgspec.Struct, array_like=True, gc=False):
    line: int
    text: str
    document: str = ""
    id: str = ""
    attributes: dict[str, str] = {}


@dataclass
class Segments:
    name: str
    role: str = ""
    system: str = ""
    languages: tuple[str, str] = ("", "")
    # Whether the languages are those of one of WMT's folders, or of its way of naming files.
    in_layout: bool = False
    segments: Spool[Segment] = field(default_factory=lambda: Spool(Segment))


def read_segments(text: Text, name: str) -> list[Segments]:
    """One series for a plain file; for SGML, one for each system or reference in it."""
    if ROOT.search("\n".join(islice(text.lines(), 5))):
        return _sgml(name, "\n".join(text.lines()))
    segments = Spool(Segment, (Segment(number, trimmed(line)) for number, line in enumerate(text.lines(), 1)))
    if not segments:
        raise InputError(f"{name} is empty.")
    return [Segments(name, segments=segments)]


def read_documents(text: Text, name: str) -> Segments:
    """Read a line for each segment: its domain and document, apart by a tab or as a JSON object."""
    segments = Spool(Segment)
    for number, line in enumerate(map(tidy, text.lines()), 1):
        try:
            facts = _document_facts(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name}, line {number}: expected a domain and a document.") from error
        segments.append(Segment(number, line, facts.pop("docid", ""), attributes=facts))
    if not segments:
        raise InputError(f"{name} is empty.")
    return Segments(name, segments=segments)


def _document_facts(line: str) -> dict[str, str]:
    if line.startswith("{"):
        record = msgspec.json.decode(line, type=dict[str, str | int | float | bool | None])
        return {name: str(value) for name, value in record.items() if value not in (None, "")}
    if not line:
        return {}
    domain, document = line.split("\t") if "\t" in line else line.split(maxsplit=1)
    return {"domain": domain.strip(), "docid": document.strip()}


def _attributes(tag: str) -> dict[str, str]:
    return {name.lower(): "".join(values) for name, *values in ATTRIBUTE.findall(tag[:2000])}


def _language(code: str) -> str:
    is_tag = code.lower() != "any" and re.fullmatch(r"(?i)[a-z]{2,3}([-_][a-z]{2,4})?", code)
    return normal_tag(code) if is_tag else ""


def _sgml(name: str, text: str) -> list[Segments]:
    kind, tag = next(ROOT.finditer(text)).groups()
    root = _attributes(tag)
    source, target = _language(root.get("srclang", "")), _language(root.get("trglang", ""))
    series: dict[str, Segments] = {}
    document: dict[str, str] = {}
    line, position, opened = 1, 0, None
    for match in TAG.finditer(text):
        closes = match[1].lower() == "/seg"
        if opened and not closes:
            break
        start = line
        line, position = line + text.count("\n", position, match.start()), match.start()
        if match[1].lower() == "doc":
            document = _attributes(match[2])
        elif not closes:
            opened = match
        elif not opened or "docid" not in document:
            raise InputError(
                f"{name}, line {line}: this segment has no <seg>, or no <doc docid=...> above it."
            )
        else:
            system = document.get("sysid") or root.get("sysid", "")
            content = ENTITY.sub(lambda entity: html.unescape(entity[0]), text[opened.end() : match.start()])
            facts: dict[str, str] = {key: document[key] for key in ("genre", "origlang") if key in document}
            segment = Segment(
                start, trimmed(content), document["docid"], _attributes(opened[2]).get("id", ""), facts
            )
            if system not in series:
                series[system] = Segments(name, ROLES[kind.lower()], system, (source, target))
            series[system].segments.append(segment)
            opened = None
    if opened:
        raise InputError(f"{name}, line {line}: <seg> is never closed.")
    if not series:
        raise InputError(f"{name} has no <seg> in it.")
    return list(series.values())
