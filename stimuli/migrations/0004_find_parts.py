"""Joined and extended passages were tied to their parts only by names. This finds those parts."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F
from django.db.models.functions import Coalesce

if TYPE_CHECKING:
    from stimuli.models import Collection, Passage, Translation

EXTENDED = re.compile(r"(.+) \(-(\d) \+(\d)\)", re.DOTALL)
# Between the keys of joined passages, which may be extended ones.
PLUS = re.compile(r"(?<! \(-\d )\+")


class Link(NamedTuple):
    whole: "Translation"
    segments: list["Passage"]
    centre: int | None
    # Empty if a text has been edited since.
    parts: list["Translation"]


def segments_of(passage: "Passage", original: "Collection") -> tuple[list["Passage | None"], int | None]:
    """Return the passages that its name points to, and the place of the central one if it was extended."""
    named = EXTENDED.fullmatch(passage.key)
    centre = original.passages.filter(key=named[1]).first() if named else None
    if named and centre and centre.position is not None:
        same = {name: getattr(centre, name) for name in ("document", "source_language", "target_language")}
        around = original.passages.filter(**same)
        offsets = range(-int(named[2]), int(named[3]) + 1)
        found = [around.filter(position=centre.position + each).last() if each else centre for each in offsets]
        return found, int(named[2])
    keys = PLUS.split(passage.key)
    return [original.passages.filter(key=key).first() for key in keys if len(keys) > 1], None


def parts_of(whole: "Translation", segments: list["Passage"]) -> list["Translation"]:
    """Return the translations that still make up its text, or none."""
    for systems in ([whole.system] * len(segments), whole.system.split("+")):
        pairs = zip(segments, systems, strict=False)
        parts = [part for segment, system in pairs for part in segment.translations.filter(system=system)]
        if len(parts) == len(segments) and "\n".join(each.text for each in parts) == whole.text:
            return parts
    return []


def links(collection: "Collection", original: "Collection") -> Iterator["Link"]:
    """Yield each translation whose passage is named after the original's."""
    for passage in collection.passages.all():
        found, centre = segments_of(passage, original)
        segments = [each for each in found if each]
        if segments and len(segments) == len(found):
            for whole in passage.translations.all():
                parts = parts_of(whole, segments)
                agrees = all(
                    getattr(passage, name) in ("", "\n".join(getattr(each, name) for each in segments))
                    for name in ("source", "reference")
                )
                yield Link(whole, segments, centre, parts if agrees else [])


def original_of(collection: "Collection", earlier: list["Collection"]) -> tuple["Collection | None", str]:
    """Return the collection that it was made from, and how. If either was renamed, their texts tell."""
    for original in earlier:
        if named := re.fullmatch(re.escape(original.name[:170]) + r" (with context|joined)( \d+)?", collection.name):
            if any(True for _ in links(collection, original)):
                return original, named[1]
    for original in earlier:
        for _, _, centre, parts in links(collection, original):
            if parts:
                return original, "joined" if centre is None else "with context"
    return None, ""


def find_parts(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    collections = apps.get_model("stimuli", "Collection").objects.using(schema_editor.connection.alias)
    composites, part_model = apps.get_model("stimuli", "Composite"), apps.get_model("stimuli", "Part")
    collections.update(named_by=Coalesce(F("owner"), 0))
    for collection in list(collections.filter(staged_at=None).order_by("pk")):
        if not collection.passages.filter(key__contains="+").exists():
            continue
        earlier = list(collections.filter(owner=collection.owner_id, pk__lt=collection.pk, staged_at=None))
        original, suffix = original_of(collection, earlier)
        if original is None:
            continue
        collection.root_id = original.root_id or original.pk
        collection.made_as = f"{original.made_as} {suffix}".strip()
        collection.save()
        collection.editors.clear()
        collection.analysts.clear()
        for whole, segments, centre, parts in links(collection, original):
            carried = {}
            if centre is not None and parts:
                carried["label"] = "" if parts[centre].confirmed is False else parts[centre].label
                relabel(whole, carried["label"])
            elif centre is not None:
                # Adding context again copied the segment's label onto any text. Another label was typed.
                if segments[centre].translations.filter(system=whole.system, label=whole.label).exists():
                    relabel(whole, "")
            if parts:
                composite = composites.objects.create(whole=whole, centre=centre, of_translation=carried)
                for part in parts:
                    part_model.objects.create(composite=composite, translation=part)


def relabel(whole: "Translation", label: str) -> None:
    """An unchecked label may have come from another text than the one that it is on."""
    if whole.confirmed is None and whole.label != label:
        if whole.label:
            whole.attributes["former_label"] = whole.label
        whole.label = label
        whole.save()


class Migration(migrations.Migration):
    dependencies = [("stimuli", "0003_origins")]
    operations = [migrations.RunPython(find_parts, migrations.RunPython.noop)]
