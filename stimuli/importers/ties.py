"""Tying imported longer texts to their parts again."""

from django.utils.text import slugify

from stimuli.importers.exportformat import Tie
from stimuli.models import Collection, Translation
from stimuli.segments.composing import EXTENDED, JOINED, made_as, retie

# By a longer translation's passage key and system.
Ties = dict[tuple[str, str], Tie]


def _place(collection: Collection) -> tuple[Collection, str] | None:
    """Return the collection that would hold the parts of this one's texts, and how this is made from it."""
    for suffix in (EXTENDED, JOINED):
        if collection.root:
            for original in collection.root.with_offshoots():
                if made_as(original, suffix) == collection.made_as:
                    return original, suffix
        elif not collection.pk and (named := _named_after(collection, suffix)):
            is_taken = named.team.offshoots.filter(made_as=made_as(named, suffix)).exists()
            if not is_taken:
                return named, suffix
    return None


def _named_after(new: Collection, suffix: str) -> Collection | None:
    """Return the owner's one collection whose name, with the suffix, is the new one's or its file's."""
    wanted = slugify(new.name, allow_unicode=True)
    found = []
    for each in Collection.objects.select_related("root"):
        # A command imports for nobody, and may use anyone's collection.
        is_own = new.owner_id in (None, each.team.owner_id)
        if is_own and slugify(f"{each.name} {suffix}", allow_unicode=True) == wanted:
            found.append(each)
    return found[0] if len(found) == 1 else None


def ties_note(collection: Collection) -> str:
    """Return what a preview says about the longer texts in a file."""
    if place := _place(collection):
        return (
            f"Its longer texts will follow their parts in “{place[0]}”, where those are unchanged, "
            "and have that collection's team."
        )
    return (
        "Its longer texts will stand alone. To have them follow their parts in a collection NAME, "
        f"import the file as “NAME {EXTENDED}” or “NAME {JOINED}”."
    )


def restore_ties(collection: Collection, holder: Collection, ties: Ties) -> None:
    """Tie the longer texts, which `holder` has so far. A new collection gets its root, and is not saved."""
    place = _place(collection) if ties else None
    if place is None:
        return
    original, suffix = place
    tied = 0
    for (key, system), tie in ties.items():
        whole = _translation(holder, key, system)
        parts = [part for names in tie.parts if (part := _translation(original, *names))]
        if whole and len(parts) == len(tie.parts):
            tied += retie(whole, parts, tie.centre, tie.carried)
    if tied:
        collection.root, collection.made_as = original.team, made_as(original, suffix)


def _translation(collection: Collection, key: str, system: str) -> Translation | None:
    named = Translation.objects.filter(passage__collection=collection, passage__key=key, system=system)
    return named.select_related("passage").first()
