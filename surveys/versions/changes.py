"""What differs between a published version and the draft, in the researcher's terms."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from analysis.results.methods import sample_size
from surveys.draft.schema import PASSAGES, STUDY, Section
from surveys.models import Study, Version
from surveys.models.documents import Document
from surveys.studyfile.dumping import dump, without_live_settings
from surveys.versions.targets import sample_has_changed, targets_of

LONGEST_COMPARED = 2000


class Change(NamedTuple):
    place: str
    # Added, removed, reordered, or the name of the field that was edited.
    what: str
    before: str = ""
    after: str = ""

    def pieces(self) -> Iterator[tuple[str, str]]:
        """Yield the old and new text merged, as pairs of “kept”, “removed” or “added” and some words."""
        old, new = (re.findall(r"\S+\s*", text) for text in (self.before, self.after))
        spans: Sequence[tuple[str, int, int, int, int]] = [("replace", 0, len(old), 0, len(new))]
        if len(old) + len(new) < LONGEST_COMPARED:
            spans = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        for verb, old_start, old_end, new_start, new_end in spans:
            if old_start < old_end:
                yield "kept" if verb == "equal" else "removed", "".join(old[old_start:old_end])
            if new_start < new_end and verb != "equal":
                yield "added", "".join(new[new_start:new_end])


def changes_since(version: Version, draft: Study) -> list[Change]:
    """Return what publishing a `whole_draft` would change, its sample size included."""
    # Through JSON, so that its values have the types that the stored document's have.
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
    changes = list(_row_changes(STUDY, old, new, ()))
    changes += _list_changes(PASSAGES, before, after, ())
    for name in ("provenance", "licence"):
        if before.get(name) != after.get(name):
            changes.append(Change("Passages", name, _text(before.get(name)), _text(after.get(name))))
    return changes


def _row_changes(
    section: Section, old: Mapping[str, object], new: Mapping[str, object], path: tuple[str, ...]
) -> Iterator[Change]:
    for field in section.fields:
        before, after = (row.get(field.name, field.get_default()) for row in (old, new))
        if before != after:
            yield Change(_place(path), str(field.verbose_name), _text(before), _text(after))
    for child in section.children:
        yield from _list_changes(child, old, new, path)


def _list_changes(
    section: Section,
    old_parent: Mapping[str, object],
    new_parent: Mapping[str, object],
    path: tuple[str, ...],
) -> Iterator[Change]:
    before, after = _rows_by_name(section, old_parent), _rows_by_name(section, new_parent)
    for name in {**before, **after}:
        if name in before and name in after:
            yield from _row_changes(section, before[name], after[name], (*path, name))
        else:
            yield Change(_place((*path, name)), "added" if name in after else "removed")
    old_order = [name for name in before if name in after]
    new_order = [name for name in after if name in before]
    if hasattr(section.model, "order") and old_order != new_order:
        yield Change(_place(path), f"{section.model._meta.verbose_name_plural} reordered")


def _rows_by_name(section: Section, parent: Mapping[str, object]) -> dict[str, Mapping[str, object]]:
    rows = parent.get(section.name)
    return {_name(section, row): row for row in rows} if isinstance(rows, list) else {}


def _name(section: Section, row: Mapping[str, object]) -> str:
    """Return the words that tell a row from its siblings, such as “block main”."""
    if section.name == "cues":  # Conditions may each have a cue of one name.
        naming = ["key", "condition"]
    elif "key" in row:
        naming = ["key"]
    else:
        naming = ["system", "question", "block", "kind", "condition", "item_set"]
    return f"{section.model._meta.verbose_name} {', '.join(str(row[name]) for name in naming if name in row)}"


def _place(path: tuple[str, ...]) -> str:
    return " › ".join(path) or "study"


def _text(value: object) -> str:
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
