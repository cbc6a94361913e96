from argparse import ArgumentParser

from analysis.tables import output_file, write_csv, write_xlsx
from analysis.wording import counted
from stimuli.exporting import export_rows
from stimuli.management.base import CollectionCommand, collection_named
from stimuli.selection.filters import add_filter_arguments, filters_among, selected


class Command(CollectionCommand):
    help = "Write a collection as a table with one row for each translation."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--out", required=True, metavar="FILE", help="CSV, or Excel if it ends in .xlsx")
        add_filter_arguments(parser)

    def handle(self, name: str, out: str, **options: object) -> None:
        translations = selected(collection_named(name), filters_among(options))
        with output_file(out) as path:
            if path.suffix.lower() == ".xlsx":
                write_xlsx(path, {"translations": export_rows(translations)})
            else:
                write_csv(path, *export_rows(translations))
        self.stdout.write(f"Wrote {counted(translations.count(), 'translation')} to {out}.")
