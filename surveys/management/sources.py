"""What `analyze` was pointed at: a study in the database, or a bundle."""

import re
from pathlib import Path

from django.db import DatabaseError

from analysis.data.bundle import is_bundle, read_bundle
from analysis.errors import InputError
from analysis.report import Report
from surveys.management.base import find_study
from surveys.models import Study
from surveys.results.datasets import load_report


def report_from(source: str, simulated: bool) -> Report:
    could_be_slug = re.fullmatch(r"[-\w]+", source)
    if could_be_slug and not is_bundle(Path(source)):
        return load_report(find_study(source), simulated)
    if could_be_slug and _is_study(source):
        # Guessing could pass off an old export as today's data, or the reverse.
        raise InputError(
            f"“{source}” is both a study and a bundle here. "
            f"Write ./{source} for the bundle, or run this from another folder for the study."
        )
    if not Path(source).exists():
        raise InputError(f"There is no bundle at {source}.")
    data = read_bundle(source)
    if simulated and not data.context.simulated:
        raise InputError(f"{source} holds real participants. Export with --simulated for the simulated ones.")
    return Report(data)


def _is_study(slug: str) -> bool:
    try:
        return Study.objects.filter(slug=slug).exists()
    except DatabaseError:
        return False  # a bundle needs no database
