from argparse import ArgumentParser
from typing import Any

from stimuli.management.base import SelectionCommand
from stimuli.selection.extending import extend, outcome


class Command(SelectionCommand):
    help = "Join translations to their neighbours, in a collection named “NAME with context”."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        for side in ("before", "after"):
            parser.add_argument(f"--{side}", type=int, default=1, metavar="N", help="0, 1 or 2 (default: 1)")

    def handle(self, *args: Any, **options: Any) -> None:
        chosen = self.chosen(options)
        self.stdout.write(outcome(chosen, extend(chosen, options["before"], options["after"])))
