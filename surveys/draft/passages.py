"""Texts typed on an item's page. They go into the study's own collection, and change nobody else's."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from stimuli.models import Collection, Passage, Translation
from stimuli.selection.editing import forget_system_scores, outdated_by
from surveys.draft.keys import free_name
from surveys.models import Condition, Item, Study, Variant
from workspace.names import numbered_names

TYPED = "typed"
EDITED = " (edited)"
# All else about a translation was measured on its text.
KEPT_AFTER_EDITING = {"id", "passage", "system", "label", "text"}


class Typed(NamedTuple):
    text: str
    # The translation that the text was typed over.
    over: Translation | None = None


def tidy(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def is_private(passage: Passage, study: Study, item: Item) -> bool:
    """Whether nothing but this item, and nobody outside the study's team, relies on the passage."""
    if passage.collection_id != study.collection_id:
        return False
    others = Item.objects.filter(passage=passage).exclude(pk=item.pk)
    return not others.exists() and not is_shared_beyond(passage.collection, study)


def is_shared_beyond(collection: Collection, study: Study) -> bool:
    """Whether anyone outside the study's team can see the collection."""
    return bool(_members(collection) - _members(study) - {None})


def _members(shared: Study | Collection) -> set[int | None]:
    return {user.pk for user in (*shared.editors.all(), *shared.analysts.all())} | {shared.owner_id}


def write_item(
    item: Item,
    texts: Mapping[str, str],
    shown: Mapping[Condition | None, Typed],
    also_offered: Sequence[Typed] = (),
) -> None:
    """Save the item, its passage's `texts` and its translations, copying a passage that others rely on.

    `shown` has an entry for each condition, or one for None that serves them all.
    """
    study = item.block.study
    passage = item.passage if item.passage_id else Passage()
    stored = list(passage.translations.all()) if passage.pk else []
    changed = {name for name, text in texts.items() if tidy(getattr(passage, name)) != text}
    typed = [entry for entry in (*shown.values(), *also_offered) if entry.text]
    removed = [entry.over for entry in also_offered if entry.over and not entry.text]
    known = {tidy(translation.text) for translation in stored}
    by_origin = {translation.pk: translation for translation in stored}
    has_new_translation = any(entry.text not in known for entry in typed)
    if not passage.pk or changed or removed or has_new_translation:
        if not passage.pk or not is_private(passage, study, item):
            passage, by_origin = _own_copy(study, passage, stored)
        _write_passage(passage, {name: texts[name] for name in changed}, by_origin.values(), item)
    names = {entry.text: condition.key for condition, entry in shown.items() if condition}
    by_text = _write_translations(passage, by_origin, typed, names)
    wanted = {condition: by_text.get(entry.text) for condition, entry in shown.items()}
    usual = by_origin.get(item.translation_id) if item.translation_id else None
    if usual not in wanted.values() or not all(wanted.values()):
        usual = None
    item.passage, item.translation = passage, wanted.get(None, usual)
    item.save()
    _write_variants(item, wanted)
    unwanted = [by_origin[row.pk] for row in removed if by_origin[row.pk] not in by_text.values()]
    passage.translations.filter(pk__in=[row.pk for row in unwanted]).delete()


def _write_variants(item: Item, wanted: Mapping[Condition | None, Translation | None]) -> None:
    """Give a variant to each condition that had one, or whose translation is not the item's own."""
    varied = set(item.variants.values_list("condition", flat=True))
    item.variants.all().delete()
    Variant.objects.bulk_create(
        Variant(item=item, condition=condition, translation=translation)
        for condition, translation in wanted.items()
        if condition and translation and (translation != item.translation or condition.pk in varied)
    )


def _own_copy(
    study: Study, passage: Passage, stored: list[Translation]
) -> tuple[Passage, dict[int, Translation]]:
    """Return unsaved copies for the study's collection: the passage, and translations by their old ID."""
    collection = own_collection(study)
    if passage.pk:
        _credit(collection, passage.collection)
    own = copy.copy(passage)
    own.pk, own.collection, own.position = None, collection, None
    copies = {translation.pk: copy.copy(translation) for translation in stored}
    for translation in copies.values():
        translation.pk, translation.passage = None, own
    return own, copies


def _credit(collection: Collection, origin: Collection) -> None:
    """Add the origin's provenance and licence to the collection's, unless they are there."""
    for name, separator in (("provenance", "\n"), ("licence", "; ")):
        present, credit = getattr(collection, name), getattr(origin, name)
        if credit not in present:
            joined = separator.join(filter(None, (present, credit)))
            longest = getattr(Collection._meta.get_field(name), "max_length", None)
            setattr(collection, name, joined[:longest])
    collection.save()


def _write_passage(
    passage: Passage, texts: Mapping[str, str], translations: Iterable[Translation], item: Item
) -> None:
    for name, text in texts.items():
        setattr(passage, name, text)
    key = passage.key or item.key
    others = passage.collection.passages.filter(key__istartswith=key).exclude(pk=passage.pk)
    passage.key = free_name(key, others.values_list("key", flat=True), "-")
    passage.save()
    for translation in translations:
        for name, blank in outdated_by(texts, translation).items():
            setattr(translation, name, blank)
        translation.save()
    forget_system_scores(passage)


def _forget_measurements(translation: Translation) -> None:
    for field in Translation._meta.concrete_fields:
        if field.name not in KEPT_AFTER_EDITING:
            setattr(translation, field.name, field.get_default())


def _write_translations(
    passage: Passage, by_origin: Mapping[int, Translation], typed: Sequence[Typed], names: Mapping[str, str]
) -> dict[str, Translation]:
    """Save the typed texts, and return the translation that holds each.

    A text that the passage already has keeps its translation, and with it its system and scores.
    """
    stored = list(by_origin.values())
    overs = {entry: by_origin.get(entry.over.pk) if entry.over else None for entry in typed}
    by_text: dict[str, Translation] = {}
    for entry, over in overs.items():
        for row in (over, *stored):
            if row and tidy(row.text) == entry.text:
                by_text.setdefault(entry.text, row)
                break
    for entry, over in overs.items():
        if entry.text in by_text:
            continue
        system = names.get(entry.text, TYPED)
        if over is None or over in by_text.values():
            over = Translation(passage=passage)
            stored.append(over)
        elif over.system.partition("_")[0] != TYPED and over.system != system:
            # The system did not write the new text.
            system = over.system.removesuffix(EDITED)[:180] + EDITED
        else:
            system = over.system
        _forget_measurements(over)
        over.system = free_name(system, (row.system for row in stored if row is not over))
        over.text = entry.text
        over.save()
        by_text[entry.text] = over
    return by_text


def own_collection(study: Study) -> Collection:
    """Return the collection for passages that come with the study or are written for it, made if need be."""
    if study.collection is None:
        names = numbered_names(f"{study.slug} stimuli", " ")
        name = next(name for name in names if not Collection._base_manager.filter(name=name).exists())
        study.collection = Collection.objects.create(name=name, owner=study.owner)
        study.collection.editors.set(study.editors.all())
        study.collection.analysts.set(study.analysts.all())
        study.save(update_fields=["collection"])
    return study.collection
