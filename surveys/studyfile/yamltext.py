"""YAML text to a document and back. Scalars keep their spelling, and everything knows its line."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import takewhile

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver

from analysis.errors import InputError
from surveys.models.documents import Json

LARGEST_FILE = 5_000_000
DEEPEST_NESTING = 20
INDENT = "  "
# What YAML would read as its own syntax, in a text without quotes.
SYNTAX = re.compile(r"""\A(?:[ #,\[\]{}&*!|>'"%@`]|[-?:](?: |\Z)|---|\.\.\.)|: | #|[: ]\Z""")
# Tools that still read YAML 1.1 would change these.
CHANGED_BY_OLD_TOOLS = re.compile(r"(?i)y|n|yes|no|on|off|[-+\d:_.]+")
# Text pasted from a web page may have these where YAML needs a plain space.
ODD_SPACE_IN_SYNTAX = re.compile(
    r"(?P<before> *(?:- +)*(?:-|\w+:)?)(?P<space>[\xa0\u2000-\u200b\u202f\u205f\u3000])"
)
STARTS_AS_KEY = re.compile("[a-z_]+:")
STARTS_AS_KEY_OR_LIST = re.compile("[a-z_]+:|-")
PLACES = {":": "follows the colon", "-": "follows the dash"}
COMMENT = re.compile(" *#")
ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_resolver = VersionedResolver()


class LocatedEntry(dict[str, Json]):
    """Keys with values, and the lines on which the entry and each of its keys start."""

    line = 0

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}


class Unquoted(str):
    """Text that may also be read as a number, a truth value or null, where the field calls for one."""


def parse(text: str, name: str) -> Json:
    """Return the text's one document, or None if it has none. Every scalar stays text."""
    parser = YAML(typ="safe").parse(text)
    try:
        starts = (event for event in parser if isinstance(event, events.NodeEvent))
        document = _build(next(starts), parser, 0) if text.strip() else None
        extra = next(starts, None)
        if extra is not None:
            raise _fault(extra, "a study file holds one document")
    except StopIteration:
        return None
    except MarkedYAMLError as error:
        mark, opened = error.problem_mark, error.context_mark
        for place in filter(None, (opened, mark)):
            _refuse_odd_spaces(text, name, place.line)
        context = f" ({error.context} on line {opened.line + 1})" if opened and error.context else ""
        raise InputError(f"{name}, line {mark.line + 1}: {error.problem}{context}.") from None
    except YAMLError as error:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        raise InputError(f"{name}, line {line}: {str(error).splitlines()[0]}.") from None
    return document


def _refuse_odd_spaces(text: str, name: str, stopped_on: int) -> None:
    """YAML takes such a space for a letter, so it may stumble only on the next line with content."""
    lines = list(enumerate(text.split("\n")[: stopped_on + 1], 1))
    filled = [(number, line) for number, line in lines if line.strip(" \r") and not COMMENT.match(line)]
    for number, line in filled[-2:]:
        if found := ODD_SPACE_IN_SYNTAX.match(line):
            raise InputError(f"{name}, line {number}: {_odd_space(found)}.") from None


def _odd_space(found: re.Match[str]) -> str:
    space = "no-break space" if found["space"] == "\xa0" else unicodedata.name(found["space"]).lower()
    place = PLACES.get(found["before"][-1:], "is in the indentation")
    return f"{'an' if space[0] in 'aeiou' else 'a'} {space} {place}; type an ordinary space"


def _fault(event: events.Event, problem: str) -> MarkedYAMLError:
    return MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


def _unless_misread(event: events.Event, meant: re.Pattern[str]) -> events.Event:
    """Refuse what an odd space has turned into plain text, though it starts as a key or a list does."""
    text = event.value if isinstance(event, events.ScalarEvent) and not event.style else ""
    if meant.match(text) and (found := ODD_SPACE_IN_SYNTAX.match(text)):
        raise _fault(event, _odd_space(found))
    return event


def _events_within(parser: Iterator[events.Event]) -> Iterator[events.Event]:
    """Return the events up to the end of the list or entry that has just started."""
    return takewhile(lambda event: not isinstance(event, events.CollectionEndEvent), parser)


def _build(event: events.Event, parser: Iterator[events.Event], depth: int) -> Json:
    """Return the value that starts with this event, taking the rest of it from the parser."""
    if isinstance(event, events.AliasEvent):
        raise _fault(event, "aliases (*name) are not supported; quote text that starts with *")
    if isinstance(event, events.ScalarEvent):
        return event.value if event.style else Unquoted(event.value)
    if depth > DEEPEST_NESTING:
        raise _fault(event, f"nested more than {DEEPEST_NESTING} deep")
    if isinstance(event, events.SequenceStartEvent):
        parts = (_unless_misread(part, STARTS_AS_KEY) for part in _events_within(parser))
        return [_build(part, parser, depth + 1) for part in parts]
    entry = LocatedEntry()
    entry.line = event.start_mark.line + 1
    for key in _events_within(parser):
        if not isinstance(key, events.ScalarEvent):
            raise _fault(key, "a key must be plain text; quote text that starts with { or [")
        if not key.style and (found := ODD_SPACE_IN_SYNTAX.match(key.value)):
            raise _fault(key, _odd_space(found))
        if key.value in entry:
            raise _fault(key, f"“{key.value}” is given twice")
        value = next(parser)
        if value.start_mark.line > key.start_mark.line:
            _unless_misread(value, STARTS_AS_KEY_OR_LIST)
        entry[key.value] = _build(value, parser, depth + 1)
        entry.lines[key.value] = key.start_mark.line + 1
    return entry


def to_yaml(document: Mapping[str, object]) -> str:
    """Return the document's text. ruamel's own writer takes many seconds for a large study."""
    return "".join(_entry(document, ""))


def _entry(entry: Mapping[str, object], indent: str, bullet: str = "") -> Iterator[str]:
    """Yield the lines of some keys with values. In a list, the first starts with its `bullet`."""
    lead = bullet or indent
    for key, value in entry.items():
        start = f"{lead}{_quoted_if_needed(key)}:"
        lead = indent
        if not _has_lines(value):
            yield f"{start} {_inline(value, indent + INDENT)}\n"
            continue
        yield f"{start}\n"
        if isinstance(value, Mapping):
            yield from _entry(value, indent + INDENT)
        elif isinstance(value, list):
            yield from _list(value, indent + INDENT)


def _list(values: list[object], indent: str, bullet: str = "") -> Iterator[str]:
    lead = bullet or indent
    for value in values:
        if not _has_lines(value):
            yield f"{lead}- {_inline(value, indent + INDENT)}\n"
        elif isinstance(value, Mapping):
            yield from _entry(value, indent + INDENT, f"{lead}- ")
        elif isinstance(value, list):
            yield from _list(value, indent + INDENT, f"{lead}- ")
        lead = indent


def _has_lines(value: object) -> bool:
    """Whether its parts each get a line. A list of numbers has one for them all."""
    if isinstance(value, list):
        return not all(isinstance(part, int | float) for part in value)
    return isinstance(value, dict) and bool(value)


def _inline(value: object, indent: str) -> str:
    match value:
        case str():
            return _as_block(value, indent) if _suits_a_block(value) else _quoted_if_needed(value)
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case list():
            return f"[{', '.join(_inline(part, indent) for part in value)}]"
    return repr(value)


def _suits_a_block(text: str) -> bool:
    if "\n" not in text or text != text.strip():
        return False
    return all(line.isprintable() and line == line.rstrip() for line in text.split("\n"))


def _as_block(text: str, indent: str) -> str:
    return "\n".join(["|-", *(line and indent + line for line in text.split("\n"))])


def _quoted_if_needed(text: str) -> str:
    if not text.isprintable():
        return _double_quoted(text)
    if text and not (SYNTAX.search(text) or CHANGED_BY_OLD_TOOLS.fullmatch(text) or _has_another_type(text)):
        return text
    return _double_quoted(text) if "'" in text else f"'{text}'"


def _has_another_type(text: str) -> bool:
    """Whether YAML would read it as a number, a date, a truth value or null."""
    return _resolver.resolve(ScalarNode, text, (True, False)) != _resolver.DEFAULT_SCALAR_TAG


def _double_quoted(text: str) -> str:
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(letter: str) -> str:
    if letter in ESCAPES:
        return ESCAPES[letter]
    if letter.isprintable():
        return letter
    return f"\\u{ord(letter):04X}" if ord(letter) <= 0xFFFF else f"\\U{ord(letter):08X}"
