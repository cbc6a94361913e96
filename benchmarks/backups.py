"""Times backup and restore, start-up included, at one size and at ten times that size.

python -m benchmarks.backups [--size 10000]
"""

import argparse
import os
import tempfile
from pathlib import Path

from tests.rig.services import STUDY, PostgreSQL, Site
from tests.rig.timing import Figures, compare, manage


def measure(folder: Path, database: PostgreSQL, size: int) -> dict[str, Figures]:
    (source := Site(folder).with_study()).run("simulate", STUDY, "-n", size)
    there, figures = Site(folder, database), {}
    for name, site, command in [
        ("`backup`, embedded", source, "backup"),
        ("`restore`, PostgreSQL", there, "restore"),
        ("`backup`, PostgreSQL", there, "backup"),
        ("`restore`, embedded", Site(folder), "restore"),
    ]:
        os.environ.update(site.environment)
        figures[name] = manage(command, folder / "backup")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000)
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as folder, PostgreSQL() as database:
        small, large = (measure(Path(folder), database, count) for count in (size, 10 * size))
    compare(f"{10 * size:,} participants, against {size:,}", large, small)


if __name__ == "__main__":
    main()
