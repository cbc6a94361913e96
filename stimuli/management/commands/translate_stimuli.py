from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from stimuli.engines import engine_named
from stimuli.filling import back_translating, translating
from stimuli.management.base import collection_named


class Command(BaseCommand):
    help = "Fill a collection with an engine's translations, or with back-translations of its translations."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", metavar="NAME", help="the collection")
        add("--engine", required=True, help="such as apertium:eng-spa or neural:en-de:google-t5/t5-small")
        add("--back", action="store_true", help="back-translate; the engine goes from the target language")

    def handle(self, *args: Any, **options: Any) -> None:
        start = back_translating if options["back"] else translating
        self.stdout.write(start(collection_named(options["name"]), engine_named(options["engine"])).run())
