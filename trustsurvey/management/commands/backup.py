from argparse import ArgumentParser
from pathlib import Path

from django.core.management.base import BaseCommand

from trustsurvey import database
from trustsurvey.backups.saving import back_up


class Command(BaseCommand):
    help = "Save studies, stimuli, responses and accounts to one file. The server may keep running."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: object) -> None:
        database.require_migrated()
        count = back_up(file)
        # Not to standard output, which may be the file.
        self.stderr.write(f"Saved {count:,} rows to {file}. Keep it private.", str)
