"""What the study commands share."""

from argparse import ArgumentParser

from django.core.management.base import BaseCommand

from analysis.errors import InputError
from surveys.models import Study


def find_study(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = ", ".join(Study.objects.order_by("slug").values_list("slug", flat=True)[:20])
    hint = f"The studies are: {known}." if known else "Load one with load_study."
    raise InputError(f"There is no study “{slug}”. {hint}")


class StudyCommand(BaseCommand):
    # The checks import every URL and admin page, which would slow each start.
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="The study's link name.")
