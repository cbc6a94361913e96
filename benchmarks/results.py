"""Times the results page at 1,000 participants, and analyze at one size and at ten times that size.

python benchmarks/results.py [--size 10000]
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from data import ROOT, run, write_responses

PAGE_PARTICIPANTS = 1000
PAGE_LOADS = 5


def study_with(folder: Path, slug: str, size: int) -> str:
    study, responses = folder / "study.yaml", folder / "responses.csv"
    example = (ROOT / "fixtures/trust-survey.yaml").read_text()
    study.write_text(example.replace("slug: trust-survey", f"slug: {slug}"))
    run("load_study", study, "--publish")
    write_responses(responses, size)
    run("import_responses", slug, responses)
    return slug


def measure(folder: Path, size: int) -> dict[str, tuple[float, float, float]]:
    slug = study_with(folder, f"size-{size}", size)
    run("export", slug, "--out", folder / "bundle")
    sources = {"analyze SLUG": slug, "analyze BUNDLE": folder / "bundle"}
    return {name: run("analyze", source, "--out", folder / "results") for name, source in sources.items()}


def results_page(slug: str) -> list[float]:
    """The CPU seconds of each load. The first also imports the numerical libraries."""
    # The scripts beside this one are named like the project's packages.
    sys.path.insert(0, str(ROOT))
    os.environ["DJANGO_SETTINGS_MODULE"] = "trustsurvey.settings"
    import django

    django.setup()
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
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(TRUSTSURVEY_DATA=scratch, DATABASE_URL="")
        run("migrate")
        small, large = (measure(Path(scratch), each) for each in (size, 10 * size))
        first, *later = results_page(study_with(Path(scratch), "page", PAGE_PARTICIPANTS))
    print(f"Results page at {PAGE_PARTICIPANTS:,}: {statistics.median(later):.2f} CPU s (first: {first:.2f})")
    print(f"{10 * size:,} participants; growth is against {size:,}")
    print(f"{'':16}{'seconds':>9}{'growth':>9}{'CPU s':>9}{'growth':>9}{'MB':>9}{'growth':>9}")
    for name, figures in large.items():
        pairs = zip(figures, small[name], strict=True)
        print(f"{name:16}" + "".join(f"{big:9.1f}{big / little:8.1f}x" for big, little in pairs))


if __name__ == "__main__":
    main()
