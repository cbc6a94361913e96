from argparse import ArgumentParser

from analysis.tables import output_file, write_csv, write_xlsx
from analysis.wording import counted
from stimuli.exporting import export_rows
from stimuli.management.base import CollectionCommand, collection_named
from stimuli.selection.filters import add_filter_arguments, filters_among, selected, untranslated


class Command(CollectionCommand):
    help = "Write a collection as a table, which import_stimuli reads back whole."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--out", required=True, metavar="FILE", help="CSV, or Excel if it ends in .xlsx")
        add_filter_arguments(parser)

    def handle(self, name: str, out: str, **options: object) -> None:
        collection, filters = collection_named(name), filters_among(options)
        with output_file(out) as path:
            if path.suffix.lower() == ".xlsx":
                write_xlsx(path, {"translations": export_rows(collection, filters)})
            else:
                write_csv(path, *export_rows(collection, filters))
        written = counted(selected(collection, filters).count(), "translation")
        if alone := untranslated(collection, filters).count():
            written += f" and {counted(alone, 'untranslated passage')}"
        self.stdout.write(f"Wrote {written} to {out}.")
