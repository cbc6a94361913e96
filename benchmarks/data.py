"""Times import_responses and export, start-up included, at one size and at ten times that size.

python -m benchmarks.data [--size 10000]
pg_virtualenv -o fsync=on python -m benchmarks.data --database postgres:///postgres
"""

import argparse
import csv
import random
from pathlib import Path

from tests.rig import ROOT
from tests.rig.scratch import scratch_site
from tests.rig.timing import Figures, compare, manage


def write_responses(path: Path, size: int) -> None:
    """The constructed pilot's rows, drawn at random under new names."""
    with (ROOT / "tests/data/pilot.csv").open() as source, path.open("w", newline="") as target:
        header, *rows = csv.reader(source)
        draw, writer = random.Random(size), csv.writer(target)
        writer.writerow(header)
        writer.writerows([f"{draw.getrandbits(48):012x}", *draw.choice(rows)[1:]] for _ in range(size))


def study_with_file(folder: Path, slug: str, size: int) -> Path:
    """Publishes a copy of the trust survey, and gives a file of responses to import into it."""
    study, responses = folder / "study.yaml", folder / "responses.csv"
    example = (ROOT / "fixtures/trust-survey.yaml").read_text()
    study.write_text(example.replace("slug: trust-survey", f"slug: {slug}"))
    manage("load_study", study, "--publish")
    write_responses(responses, size)
    return responses


def measure(folder: Path, size: int) -> dict[str, Figures]:
    responses = study_with_file(folder, slug := f"size-{size}", size)
    return {
        "import_responses": manage("import_responses", slug, responses),
        "export": manage("export", slug, "--out", folder / "bundle"),
        "export --only wide": manage("export", slug, "--out", folder / "wide", "--only", "wide"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument(
        "--database", default="", help="An empty PostgreSQL database. Default: a scratch SQLite."
    )
    options = parser.parse_args()
    with scratch_site(options.database) as folder:
        small, large = (measure(folder, size) for size in (options.size, 10 * options.size))
    compare(f"{10 * options.size:,} participants, against {options.size:,}", large, small)


if __name__ == "__main__":
    main()
