from argparse import ArgumentParser

from stimuli.engines import engine_named
from stimuli.filling import suggesting
from stimuli.management.base import CollectionCommand, collection_named


class Command(CollectionCommand):
    help = "Work out the suggestions that people get as they type translations of a collection's passages."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--engine", action="append", default=[], help="such as apertium:eng-spa; may be repeated")
        add("--memory", action="append", default=[], metavar="NAME", help="a collection with references")

    def handle(self, name: str, engine: list[str], memory: list[str], **options: object) -> None:
        engines = [engine_named(each) for each in engine]
        memories = [collection_named(each) for each in memory]
        self.stdout.write(suggesting(collection_named(name), engines, memories).run())
