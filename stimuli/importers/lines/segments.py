"""Files of segments in the same order: plain text with one on each line, or WMT's SGML."""

import html
import re
from dataclasses import dataclass, field
from itertools import islice

import msgspec

from analysis.errors import InputError
from analysis.tables import File, Spool, open_text
from stimuli.importers.pending import tidy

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
    segments: Spool[Segment] = field(default_factory=lambda: Spool(Segment))


def read_segments(file: File) -> list[Segments]:
    """One series for a plain file; for SGML, one for each system or reference in it."""
    text = open_text(file)
    if ROOT.search("\n".join(islice(text.lines(), 5))):
        return _sgml(file.name, "\n".join(text.lines()))
    segments = Spool(Segment, (Segment(number, tidy(line)) for number, line in enumerate(text.lines(), 1)))
    if not segments:
        raise InputError(f"{file.name} is empty.")
    return [Segments(file.name, segments=segments)]


def _attributes(tag: str) -> dict[str, str]:
    return {name.lower(): "".join(values) for name, *values in ATTRIBUTE.findall(tag[:2000])}


def _language(code: str) -> str:
    return code if re.fullmatch("[a-z]{2}", code) else ""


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
                start, tidy(content), document["docid"], _attributes(opened[2]).get("id", ""), facts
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
