"""What the commands that act on a collection share."""

from argparse import ArgumentParser

from django.core.management.base import BaseCommand

from analysis.errors import InputError
from stimuli.models import Collection, Translation
from stimuli.selection.filters import add_filter_arguments, selected
from stimuli.selection.matching import choose


def find_collection(name: str) -> Collection | None:
    """Return the collection of this name. Where several people have one, OWNER/NAME tells them apart."""
    name = name.strip()
    owner, _, own_name = name.partition("/")
    found = list(Collection.objects.filter(name=name))
    if not found:
        found = [each for each in Collection.objects.filter(name=own_name) if _owner_of(each) == owner]
    if len(found) > 1:
        names = " or ".join(f"“{_owner_of(each)}/{each}”" for each in found)
        raise InputError(f"There are {len(found)} collections named “{name}”. Say which: {names}.")
    return found[0] if found else None


def _owner_of(collection: Collection) -> str:
    owner = collection.team.owner
    return owner.get_username() if owner else ""


def collection_named(name: str) -> Collection:
    if collection := find_collection(name):
        return collection
    names = ", ".join(Collection.objects.values_list("name", flat=True)[:20]) or "none yet"
    raise InputError(f"There is no collection “{name}”. Collections: {names}.")


class CollectionCommand(BaseCommand):
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the collection")


class SelectionCommand(CollectionCommand):
    default_first: int | None = None

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add_filter_arguments(parser)
        parser.add_argument(
            "--match",
            nargs="+",
            default=[],
            metavar="LABEL",
            help="matched sets of these labels, clearest first",
        )
        parser.add_argument(
            "--first",
            type=int,
            default=self.default_first,
            metavar="N",
            help="only so many translations or sets",
        )


def chosen_translations(
    name: str, match: list[str], first: int | None, filters: dict[str, str]
) -> list[Translation]:
    """The translations that the options of a SelectionCommand pick."""
    if first is not None and first < 1:
        raise InputError("--first must be at least 1.")
    collection = collection_named(name)
    return choose(collection, selected(collection, filters), match, first)
