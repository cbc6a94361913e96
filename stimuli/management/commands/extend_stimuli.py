from argparse import ArgumentParser

from stimuli.management.base import SelectionCommand, chosen_translations
from stimuli.selection.extending import extend, outcome
from stimuli.selection.filters import filters_among


class Command(SelectionCommand):
    help = "Join translations to their neighbours, in a collection named “NAME with context”."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        for side in ("before", "after"):
            parser.add_argument(f"--{side}", type=int, default=1, metavar="N", help="0, 1 or 2 (default: 1)")

    def handle(
        self, name: str, match: list[str], first: int | None, before: int, after: int, **options: object
    ) -> None:
        chosen = chosen_translations(name, match, first, filters_among(options))
        self.stdout.write(outcome(chosen, extend(chosen, before, after)))
