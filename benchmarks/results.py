"""Times the results page at 1,000 participants, and analyze at one size and at ten times that size.

python -m benchmarks.results [--size 10000]
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

from benchmarks.data import study_with_file
from tests.rig.scratch import scratch_site
from tests.rig.timing import Figures, compare, manage

PAGE_PARTICIPANTS = 1000
PAGE_LOADS = 5


def imported_study(folder: Path, slug: str, size: int) -> str:
    """Make a study with this many imported participants, and return its slug."""
    manage("import_responses", slug, study_with_file(folder, slug, size))
    return slug


def measure(folder: Path, size: int) -> dict[str, Figures]:
    slug = imported_study(folder, f"size-{size}", size)
    manage("export", slug, "--out", folder / "bundle")
    sources = {"analyze SLUG": slug, "analyze BUNDLE": folder / "bundle"}
    return {name: manage("analyze", source, "--out", folder / "results") for name, source in sources.items()}


def results_page(slug: str) -> list[float]:
    """The CPU seconds of each load. The first also imports the numerical libraries."""
    from django.contrib.auth.models import User
    from django.test import Client
    from django.urls import reverse

    from surveys.models import Study

    client, seconds = Client(headers={"host": "localhost"}), []
    client.force_login(User.objects.create_superuser("benchmark"))
    url = reverse("admin:study_results", args=[Study.objects.get(slug=slug).pk])
    for _ in range(1 + PAGE_LOADS):
        start = time.process_time()
        if client.get(url).status_code != 200:
            sys.exit("The results page failed.")
        seconds.append(time.process_time() - start)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=int, default=10_000)
    size = parser.parse_args().size
    with scratch_site(load_django=True) as folder:
        small, large = (measure(folder, each) for each in (size, 10 * size))
        first, *later = results_page(imported_study(folder, "page", PAGE_PARTICIPANTS))
    print(f"Results page at {PAGE_PARTICIPANTS:,}: {statistics.median(later):.2f} CPU s (first: {first:.2f})")
    compare(f"{10 * size:,} participants, against {size:,}", large, small)


if __name__ == "__main__":
    main()
