"""A command's options for what it would otherwise guess about its files."""

from argparse import ArgumentParser
from collections.abc import Iterable, Mapping

from analysis.tables.guesses import Reading, Setting, Topic
from analysis.tables.reader import READER_SETTINGS

DESTINATION = "guess:"


def add_guess_options(parser: ArgumentParser, settings: Iterable[Setting] = ()) -> None:
    """Add an option for each of the reader's settings, and for each of an importer's own."""
    group = parser.add_argument_group(
        "reading the files",
        "Each of these is guessed unless you give it. Write NAME=VALUE for one file or column alone.",
    )
    for setting in (*READER_SETTINGS, *settings):
        values = f": {', '.join(setting.options)}" if setting.options else ""
        group.add_argument(
            setting.option,
            dest=DESTINATION + setting.name,
            action="append",
            metavar="VALUE",
            help=f"{setting.label}{values}.".replace("%", "%%"),
        )


def chosen_reading(options: Mapping[str, object]) -> Reading:
    """Return the reading to open each file with, as `File.of(path, reading)`."""
    choices = {}
    for key, given in options.items():
        if key.startswith(DESTINATION) and given:
            name = key.removeprefix(DESTINATION)
            for each in given if isinstance(given, list) else [given]:
                where, _, value = str(each).rpartition("=")
                choices[Topic(name, file=where)] = choices[Topic(name, column=where)] = value
    return Reading(choices)
