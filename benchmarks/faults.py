"""Breaks things under load, then compares each acknowledged answer and page time with the database.

It also kills the server in the middle of each kind of job. Translating needs Apertium's eng-spa.

python -m benchmarks.faults [pages] [jobs] [--participants 300] [--at-once 32] [--rows 20000]
"""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.rig import print_table
from tests.rig.audit import Audit, audit
from tests.rig.faults import Load, crashed_database, full_disk, killed_server, one_of_two_killed
from tests.rig.killed_jobs import KINDS, KilledJobs
from tests.rig.services import PostgreSQL, Site


def is_sound(result: Audit, load: Load) -> bool:
    faults = result.lost + result.wrong_times + result.extra + result.miscounted
    return (
        not faults and sum(result.groups) == load.participants and result.groups[-1] - result.groups[0] <= 1
    )


def pages(folder: Path, postgresql: PostgreSQL, load: Load) -> bool:
    rows, sound = [], True
    for name, fault, database in [
        ("`kill -9` of the server", killed_server, None),
        ("`kill -9` of the server", killed_server, postgresql),
        ("`kill -9` of PostgreSQL", crashed_database, postgresql),
        ("Full disk", full_disk, None),
        ("Full disk", full_disk, postgresql),
        ("One of two servers behind nginx killed", one_of_two_killed, postgresql),
    ]:
        site = Site(folder, database).with_study()
        result = audit(site, crowd := fault(site, load))
        sound &= is_sound(result, load)
        where = "PostgreSQL" if database else "embedded"
        rows.append([name, where, crowd.failures.total(), *result[:4], "/".join(map(str, result.groups))])
    print_table(
        ["Fault", "Database", "Retries", "Pages acknowledged", "Lost", "Wrong times", "Extra", "Groups"], rows
    )
    return sound


def jobs(folder: Path, postgresql: PostgreSQL, size: int) -> bool:
    def on(database: PostgreSQL | None) -> list[tuple[object, ...]]:
        where = "PostgreSQL" if database else "embedded"
        with KilledJobs(Site(folder, database), size) as killed:
            return [(name, where, *kind(killed)) for name, kind in KINDS.items()]

    # Most of the time goes on waiting for a new server to be sure that the old one is dead.
    with ThreadPoolExecutor(2) as pool:
        rows = [row for found in pool.map(on, [None, postgresql]) for row in found]
    print_table(["Job", "Database", "Killed half-way", "Nothing half done", "Finished whole"], rows)
    return all(all(row[2:]) for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["pages", "jobs"])
    parser.add_argument("--participants", type=int, default=300)
    parser.add_argument("--at-once", type=int, default=32)
    parser.add_argument("--strikes", type=int, default=3)
    parser.add_argument("--rows", type=int, default=20_000, help="Of the stimuli that jobs work on.")
    options = parser.parse_args()
    load, sound = Load(options.participants, options.at_once, options.strikes), True
    with tempfile.TemporaryDirectory() as folder, PostgreSQL() as postgresql:
        if "pages" in options.parts:
            sound &= pages(Path(folder), postgresql, load)
        if "jobs" in options.parts:
            sound &= jobs(Path(folder), postgresql, options.rows)
    sys.exit(not sound)


if __name__ == "__main__":
    main()
