"""Times import_responses and export, start-up included, at one size and at ten times that size.

python benchmarks/data.py [--size 10000]
pg_virtualenv -o fsync=on python benchmarks/data.py --database postgres:///postgres
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run(*arguments: object) -> tuple[float, float, float]:
    """Seconds, the command's own CPU seconds, and its peak memory in MB."""
    start = time.perf_counter()
    command = [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def write_responses(path: Path, size: int) -> None:
    """The constructed pilot's rows, drawn at random under new names."""
    with (ROOT / "tests/data/pilot.csv").open() as source, path.open("w", newline="") as target:
        header, *rows = csv.reader(source)
        draw, writer = random.Random(size), csv.writer(target)
        writer.writerow(header)
        writer.writerows([f"{draw.getrandbits(48):012x}", *draw.choice(rows)[1:]] for _ in range(size))


def measure(folder: Path, size: int) -> dict[str, tuple[float, float, float]]:
    slug, study, responses = f"size-{size}", folder / "study.yaml", folder / "responses.csv"
    example = (ROOT / "fixtures/trust-survey.yaml").read_text()
    study.write_text(example.replace("slug: trust-survey", f"slug: {slug}"))
    run("load_study", study, "--publish")
    write_responses(responses, size)
    return {
        "import_responses": run("import_responses", slug, responses),
        "export": run("export", slug, "--out", folder / "bundle"),
        "export --only wide": run("export", slug, "--out", folder / "wide", "--only", "wide"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument(
        "--database", default="", help="An empty PostgreSQL database. Default: a scratch SQLite."
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(TRUSTSURVEY_DATA=scratch, DATABASE_URL=options.database)
        run("migrate")
        small, large = (measure(Path(scratch), size) for size in (options.size, 10 * options.size))
    print(f"{10 * options.size:,} participants; growth is against {options.size:,}")
    print(f"{'':20}{'seconds':>9}{'growth':>9}{'CPU s':>9}{'growth':>9}{'MB':>9}{'growth':>9}")
    for name, figures in large.items():
        pairs = zip(figures, small[name], strict=True)
        print(f"{name:20}" + "".join(f"{big:9.1f}{big / little:8.1f}x" for big, little in pairs))


if __name__ == "__main__":
    main()
