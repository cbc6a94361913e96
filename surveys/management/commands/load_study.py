from argparse import ArgumentParser
from contextlib import nullcontext

from django.core.management.base import BaseCommand, CommandError
from django.db import transaction

from surveys.models import Study
from surveys.recruiting.log import logging_live_changes
from surveys.review import publishing
from surveys.review.checks import review
from surveys.studyfile.loading import load_over, read_study_file
from surveys.studyfile.validating import UnsavedStudy


class Command(BaseCommand):
    help = "Load a study file or an example. It replaces the draft of a study with the same slug."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", metavar="FILE-OR-EXAMPLE")
        parser.add_argument("--publish", action="store_true", help="Publish it and open it to participants.")
        parser.add_argument(
            "--afresh", action="store_true", help="With --publish: start the counts from zero."
        )
        parser.add_argument(
            "--live-settings",
            action="store_true",
            help="Also give an existing study the file's target, recruiter settings and endings, at once.",
        )

    def handle(
        self, source: str, publish: bool, afresh: bool, live_settings: bool, **options: object
    ) -> None:
        if afresh and not publish:
            raise CommandError("--afresh needs --publish.")
        unsaved = UnsavedStudy(read_study_file(source), source)
        with transaction.atomic():
            existing = Study.objects.filter(slug=unsaved.study.slug).first()
            with logging_live_changes(existing, None) if existing else nullcontext():
                study, differing = load_over(unsaved, apply_live=live_settings)
            findings = review(study).findings
            version = publishing.publish(study, afresh=afresh) if publish else None
        if differing and live_settings:
            self.stdout.write(f"Changed these live settings: {', '.join(differing)}.")
        elif differing:
            self.stdout.write(
                f"Kept these live settings, which differ in the file: {', '.join(differing)}. "
                "Add --live-settings to apply them."
            )
        for finding in findings:
            heading = "Fix before publishing" if finding.is_error else "Note"
            self.stdout.write(f"{heading}: {finding.message}")
        if version:
            self.stdout.write(f"Published {study.slug} as {version}. It is open at /s/{study.slug}/")
        else:
            self.stdout.write(f"Loaded {study.slug} as a draft.")
