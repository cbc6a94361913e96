"""YAML text to a document and back. Scalars keep their spelling, and everything knows its line."""

import io
import re
from collections.abc import Iterator, Mapping
from itertools import takewhile

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import Node
from ruamel.yaml.representer import SafeRepresenter

from analysis.errors import InputError
from surveys.models.documents import Json

LARGEST_FILE = 5_000_000
DEEPEST_NESTING = 20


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
        context = f" ({error.context} on line {opened.line + 1})" if opened and error.context else ""
        raise InputError(f"{name}, line {mark.line + 1}: {error.problem}{context}.") from None
    except YAMLError as error:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        raise InputError(f"{name}, line {line}: {str(error).splitlines()[0]}.") from None
    return document


def _fault(event: events.Event, problem: str) -> MarkedYAMLError:
    return MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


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
        return [_build(part, parser, depth + 1) for part in _events_within(parser)]
    entry = LocatedEntry()
    entry.line = event.start_mark.line + 1
    for key in _events_within(parser):
        if not isinstance(key, events.ScalarEvent):
            raise _fault(key, "a key must be plain text; quote text that starts with { or [")
        if key.value in entry:
            raise _fault(key, f"“{key.value}” is given twice")
        entry[key.value] = _build(next(parser), parser, depth + 1)
        entry.lines[key.value] = key.start_mark.line + 1
    return entry


def _quoting(text: str) -> str | None:
    """Return the YAML style that keeps the text exactly, or None where the writer's own choice does."""
    lines = text.split("\n")
    if not all(line.isprintable() for line in lines):
        return '"'
    if len(lines) > 1:
        has_loose_space = text != text.strip() or any(line != line.rstrip() for line in lines)
        return '"' if has_loose_space else "|"
    if re.fullmatch(r"(?i)y|n|yes|no|on|off|[-+\d:_.]+", text):
        return "'"  # Tools that still read YAML 1.1 would change these.
    return None


class _Representer(SafeRepresenter):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, _quoting(text))

    def represent_entries(self, entries: list[Json]) -> Node:
        numbers = all(isinstance(entry, int | float) for entry in entries)
        return self.represent_sequence("tag:yaml.org,2002:seq", entries, flow_style=numbers)


_Representer.add_representer(str, _Representer.represent_text)
_Representer.add_representer(list, _Representer.represent_entries)


def to_yaml(document: Mapping[str, object]) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.Representer = _Representer
    yaml.default_flow_style = False
    yaml.width = 1_000_000
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.sort_base_mapping_type_on_output = False
    text = io.StringIO()
    yaml.dump(document, text)
    return text.getvalue()
