from argparse import ArgumentParser
from pathlib import Path

from django.core.management.base import BaseCommand

from analysis.errors import InputError
from analysis.tables import File
from stimuli.importers.inputs import Input, describe_collection, guess_role, prepare
from stimuli.importers.saving import save
from stimuli.importers.summary import summary
from stimuli.importers.tables.fields import FIELDS
from stimuli.management.base import find_collection
from stimuli.management.options import add_map_option
from stimuli.models import Collection
from workspace.matching import parse_choices


class Command(BaseCommand):
    help = (
        "Import passages, translations and scores from tables, parallel text, WMT SGML or sl:/tl:/al: lines."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", nargs="*", metavar="FILE", help="a table, an SGML file or a system's output")
        add("--collection", required=True, metavar="NAME", help="created, or extended if it exists")
        fields = ", ".join(field.name for field in FIELDS)
        add_map_option(parser, f"other fields are guessed; FIELD= leaves one out. Fields: {fields}")
        add("--source", action="append", default=[], metavar="FILE", help="one source segment a line")
        add("--reference", action="append", default=[], metavar="FILE", help="likewise; may be repeated")
        add("--translation", action="append", default=[], metavar="[SYSTEM=]FILE", help="likewise")
        add("--system", default="", metavar="NAME", help="for a file that does not name its system")
        add("--languages", default="", metavar="PAIR", help="such as cs-en, for files that do not say")
        add("--provenance", default="", metavar="TEXT", help="where the data comes from")
        add("--licence", "--license", default="", metavar="TEXT")
        add("--preview", action="store_true", help="check the files and report, but save nothing")

    def handle(
        self,
        files: list[str],
        collection: str,
        mapped: list[str],
        source: list[str],
        reference: list[str],
        translation: list[str],
        system: str,
        languages: str,
        provenance: str,
        licence: str,
        preview: bool,
        **options: object,
    ) -> None:
        # --map takes several values, so it also swallows a file named after them.
        stray = [each for each in mapped if "=" not in each and Path(each).is_file()]
        mapping = parse_choices([each for each in mapped if each not in stray], FIELDS)
        inputs = [Input(File.of(path), "source") for path in source]
        inputs += [Input(File.of(path), "reference") for path in reference]
        inputs += [_translation_input(option, system) for option in translation]
        paths = [*files, *stray]
        alone = not inputs and len(paths) == 1
        inputs += [
            Input(file, guess_role(file, alone=alone), system, mapping) for file in map(File.of, paths)
        ]
        if not inputs:
            raise InputError("Name at least one file to import.")

        name = collection.strip()
        target = find_collection(name) or Collection(name=name)
        describe_collection(target, inputs, provenance, licence)
        pending = prepare(target, inputs, languages)
        first, *rest = summary(pending)
        if not preview:
            save(pending)
        verb = "Would import" if preview else "Imported"
        self.stdout.write("\n".join([f"{verb} into “{name}”: {first}", *rest]))


def _translation_input(option: str, default_system: str) -> Input:
    """Reads [SYSTEM=]FILE. The name of a file that exists may itself hold an equals sign."""
    if Path(option).exists():
        return Input(File.of(option), "translation", default_system)
    system, _, path = option.rpartition("=")
    return Input(File.of(path), "translation", system or default_system)
