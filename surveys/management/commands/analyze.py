from argparse import ArgumentParser
from pathlib import Path

from django.core.management.base import BaseCommand


class Command(BaseCommand):
    help = "Apply a study's analysis plan, and write the report with its tables and figures."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source", metavar="SLUG-OR-BUNDLE", help="A link name, or a bundle's folder or zip."
        )
        parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="The folder to write to.")
        parser.add_argument("--simulated", action="store_true", help="Simulated participants, not real ones.")

    def handle(self, source: str, out: Path, simulated: bool, **options: object) -> None:
        from surveys.management.sources import report_from

        self.stdout.write(f"Reading {source} ...")
        report = report_from(source, simulated)
        self.stdout.write(report.summary)
        for notice in report.notices:
            self.stdout.write(f"{notice.heading}. {notice.text}")
        report.write(out)
        self.stdout.write(f"Wrote {out / 'report.html'}, with its tables and figures.")
