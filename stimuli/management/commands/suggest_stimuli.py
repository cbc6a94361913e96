from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from stimuli.engines import engine_named
from stimuli.filling import suggesting
from stimuli.management.base import collection_named


class Command(BaseCommand):
    help = "Work out the suggestions that people get as they type translations of a collection's passages."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", metavar="NAME", help="the collection")
        add("--engine", action="append", default=[], help="such as apertium:eng-spa; may be repeated")
        add("--memory", action="append", default=[], metavar="NAME", help="a collection with references")

    def handle(self, *args: Any, **options: Any) -> None:
        engines, memories = (
            list(map(engine_named, options["engine"])),
            list(map(collection_named, options["memory"])),
        )
        self.stdout.write(suggesting(collection_named(options["name"]), engines, memories).run())
