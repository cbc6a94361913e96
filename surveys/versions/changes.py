"""What differs between a published version and the draft, in the researcher's terms."""

import difflib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from analysis.results.methods import sample_size
from surveys.draft.schema import PASSAGES, STUDY, Section
from surveys.models import Study, Version
from surveys.studyfile.dumping import Document, dump, without_live_settings
from surveys.versions.targets import sample_has_changed, targets_of

LONGEST_COMPARED = 2000


class Change(NamedTuple):
    place: str
    # Added, removed, reordered, or the name of the field that was edited.
    what: str
    before: str = ""
    after: str = ""

    def pieces(self) -> Iterator[tuple[str, str]]:
        """The text once, in pieces that are kept, removed or added."""
        old, new = (re.findall(r"\S+\s*", text) for text in (self.before, self.after))
        spans: list[Any] = [("replace", 0, len(old), 0, len(new))]
        if len(old) + len(new) < LONGEST_COMPARED:
            spans = list(difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes())
        for verb, old_start, old_end, new_start, new_end in spans:
            if old_start < old_end:
                yield "kept" if verb == "equal" else "removed", "".join(old[old_start:old_end])
            if new_start < new_end and verb != "equal":
                yield "added", "".join(new[new_start:new_end])


def changes_since(version: Version, draft: Study) -> list[Change]:
    """Takes a `whole_draft`."""
    now = msgspec.json.decode(msgspec.json.encode(without_live_settings(dump(draft))))
    changes = changes_between(version.document, now)
    if sample_has_changed(version, draft):
        wanted = sample_size(targets_of(draft, version.cohort, version.design.groups), draft.refill)
        changes.append(
            Change("Preregistration", "sample size", sample_size(version.targets, version.refill), wanted)
        )
    return changes


def changes_between(old: Document, new: Document) -> list[Change]:
    before, after = old.get("stimuli", {}), new.get("stimuli", {})
    return [
        *_row_changes(STUDY, old, new, ()),
        *_list_changes(PASSAGES, before.get("passages", []), after.get("passages", []), ()),
        *(
            Change("Passages", name, before.get(name, ""), after.get(name, ""))
            for name in ("provenance", "licence")
            if before.get(name) != after.get(name)
        ),
    ]


def _row_changes(section: Section, old: Document, new: Document, path: tuple[str, ...]) -> Iterator[Change]:
    for field in section.fields:
        before, after = (row.get(field.name, field.get_default()) for row in (old, new))
        if before != after:
            yield Change(_place(path), str(field.verbose_name), _text(before), _text(after))
    for child in section.children:
        yield from _list_changes(child, old.get(child.name, []), new.get(child.name, []), path)


def _list_changes(
    section: Section, old: list[Document], new: list[Document], path: tuple[str, ...]
) -> Iterator[Change]:
    before, after = ({_name(section, row): row for row in rows} for rows in (old, new))
    for name in {**before, **after}:
        if name in before and name in after:
            yield from _row_changes(section, before[name], after[name], (*path, name))
        else:
            yield Change(_place((*path, name)), "added" if name in after else "removed")
    ordered = hasattr(section.model, "order")
    if ordered and [name for name in before if name in after] != [name for name in after if name in before]:
        yield Change(_place(path), f"{section.model._meta.verbose_name_plural} reordered")


def _name(section: Section, row: Document) -> str:
    naming: tuple[str, ...] = (
        ("key",) if "key" in row else ("system", "question", "block", "kind", "condition", "item_set")
    )
    if section.name == "cues":  # Conditions may each have a cue of one name.
        naming = ("key", "condition")
    return f"{section.model._meta.verbose_name} {', '.join(row[name] for name in naming if name in row)}"


def _place(path: tuple[str, ...]) -> str:
    return " › ".join(path) or "study"


def _text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case list():
            return " | ".join(map(_text, value))
        case dict():
            return ", ".join(f"{name} {_text(part)}" for name, part in value.items())
    return str(value)
