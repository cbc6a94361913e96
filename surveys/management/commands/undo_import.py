from argparse import ArgumentParser

from django.utils import timezone

from surveys.importing.undoing import consequences
from surveys.management.base import StudyCommand, find_study
from surveys.models import Study
from surveys.records.imports import effect_of, refuse_if_built_on, standing_import, undo_import


class Command(StudyCommand):
    help = "Take back an import of responses. Without a number, list the study's imports."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("number", nargs="?", type=int, help="The import's number.")
        parser.add_argument("--dry-run", action="store_true", help="Say what would go, and change nothing.")

    def handle(self, slug: str, number: int | None, dry_run: bool, **options: object) -> None:
        study = find_study(slug)
        if number is None:
            self.stdout.write(_listing(study))
            return
        entry = standing_import(study, number)
        refuse_if_built_on(entry)
        if dry_run:
            self.stdout.write("\n".join([f"Would undo {entry}.", *consequences(entry)]))
        else:
            self.stdout.write(f"Undid {entry} ({undo_import(study, number, None)}).")


def _listing(study: Study) -> str:
    lines = []
    for entry in study.imports.filter(is_undone=False):
        when = f"{timezone.localtime(entry.stored_at):%Y-%m-%d %H:%M}" if entry.stored_at else "version 0.1.0"
        lines.append(f"Import {entry.number} ({when}): {effect_of(entry)}.")
    if not lines:
        return "The study has no import to undo."
    return "\n".join([*lines, f"Nothing was undone. To undo one, run: undo_import {study.slug} NUMBER"])
