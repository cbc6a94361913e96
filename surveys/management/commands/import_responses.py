from argparse import ArgumentParser

from stimuli.management.options import add_map_option
from surveys.importing.mapping import ImportChoices
from surveys.importing.responses import check_responses
from surveys.importing.summary import participants, summary
from surveys.management.base import StudyCommand, find_study
from surveys.review.intake import store_import
from workspace.matching import split_pairs


class Command(StudyCommand):
    help = "Add responses collected elsewhere, from a table with one row for each participant."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "file", help="CSV, TSV or XLSX, laid out like wide.csv or as Qualtrics exports it."
        )
        add_map_option(
            parser, "Read one of the study's fields from this column. A * in both stands for the same text."
        )
        parser.add_argument(
            "--map-group",
            action="extend",
            nargs="+",
            default=[],
            metavar="GROUP=VALUE",
            help="What the file calls one of the groups.",
        )
        parser.add_argument("--group", default="", help="The group of rows that name none.")
        parser.add_argument("--values", choices=["codes", "labels"], help="What to take a number for.")
        parser.add_argument(
            "--ignore-others", action="store_true", help="Leave out columns that match nothing."
        )
        parser.add_argument("--dry-run", action="store_true", help="Check the file, and store nothing.")

    def handle(
        self,
        slug: str,
        file: str,
        mapped: list[str],
        map_group: list[str],
        group: str,
        values: str | None,
        ignore_others: bool,
        dry_run: bool,
        **options: object,
    ) -> None:
        choices = ImportChoices(
            columns=dict(split_pairs(mapped, "FIELD=COLUMN")),
            groups={value: key for key, value in split_pairs(map_group, "GROUP=VALUE")},
            group=group,
            values=values or "",
            ignore_others=ignore_others,
        )
        checked = check_responses(find_study(slug), file, choices)
        if not dry_run:
            store_import(checked)
        verb = "Would import" if dry_run else "Imported"
        self.stdout.write("\n".join([f"{verb} {participants(len(checked.new))}.", *summary(checked)]))
