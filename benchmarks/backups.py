"""Times backup and restore, start-up included, at one size and at ten times that size.

python -m benchmarks.backups [--size 10000]
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.data import run
from benchmarks.rig import print_table
from benchmarks.rig.services import STUDY, PostgreSQL, Site


def measure(folder: Path, database: PostgreSQL, size: int) -> dict[str, tuple[float, float, float]]:
    (source := Site(folder).with_study()).run("simulate", STUDY, "-n", size)
    there, figures = Site(folder, database), {}
    for name, site, command in [
        ("`backup`, embedded", source, "backup"),
        ("`restore`, PostgreSQL", there, "restore"),
        ("`backup`, PostgreSQL", there, "backup"),
        ("`restore`, embedded", Site(folder), "restore"),
    ]:
        os.environ.update(site.environment)
        figures[name] = run(command, folder / "backup")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000)
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as folder, PostgreSQL() as database:
        small, large = (measure(Path(folder), database, count) for count in (size, 10 * size))
    print_table(
        [
            "Command",
            f"Seconds at {10 * size:,}",
            f"Times that at {size:,}",
            "Peak MB",
            f"Times that at {size:,}",
        ],
        (
            [
                name,
                f"{seconds:.0f}",
                f"{seconds / small[name][0]:.1f}",
                f"{mb:.0f}",
                f"{mb / small[name][2]:.1f}",
            ]
            for name, (seconds, _, mb) in large.items()
        ),
    )


if __name__ == "__main__":
    main()
