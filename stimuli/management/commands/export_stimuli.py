import re
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from analysis.tables import output_file, write_csv, write_xlsx
from stimuli.exporting import collection_named, export_rows, within_bounds
from stimuli.importers.summary import counted
from stimuli.models import HUMAN_SCORES


class Command(BaseCommand):
    help = "Write a collection as a table with one row for each translation."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        # Otherwise argparse takes bounds such as -1:0 for an option.
        parser._negative_number_matcher = re.compile(r"-[\d.]")
        parser.add_argument("name", metavar="NAME", help="the collection")
        parser.add_argument("--out", required=True, metavar="FILE", help="CSV, or Excel if it ends in .xlsx")
        for name in HUMAN_SCORES:
            option = f"--{name.replace('_', '-')}"
            parser.add_argument(option, metavar="LO:HI", help="inclusive bounds; either may be left out")

    def handle(self, *args: Any, **options: Any) -> None:
        translations = within_bounds(collection_named(options["name"]), options)
        with output_file(options["out"]) as path:
            if path.suffix.lower() == ".xlsx":
                write_xlsx(path, {"translations": export_rows(translations)})
            else:
                write_csv(path, *export_rows(translations))
        self.stdout.write(f"Wrote {counted(translations.count(), 'translation')} to {options['out']}.")
