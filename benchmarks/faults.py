"""Breaks things under load, then compares each acknowledged answer and page time with the database.

python -m benchmarks.faults [--participants 300] [--at-once 32]
"""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.rig import print_table
from tests.rig.audit import Audit, audit
from tests.rig.faults import Load, crashed_database, full_disk, killed_server, one_of_two_killed
from tests.rig.services import PostgreSQL, Site


def is_sound(result: Audit, load: Load) -> bool:
    faults = result.lost + result.wrong_times + result.extra + result.miscounted
    return (
        not faults and sum(result.groups) == load.participants and result.groups[-1] - result.groups[0] <= 1
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=300)
    parser.add_argument("--at-once", type=int, default=32)
    parser.add_argument("--strikes", type=int, default=3)
    load = Load(**vars(parser.parse_args()))
    rows, sound = [], True
    with tempfile.TemporaryDirectory() as folder, PostgreSQL() as postgresql:
        for name, fault, database in [
            ("`kill -9` of the server", killed_server, None),
            ("`kill -9` of the server", killed_server, postgresql),
            ("`kill -9` of PostgreSQL", crashed_database, postgresql),
            ("Full disk", full_disk, None),
            ("Full disk", full_disk, postgresql),
            ("One of two servers behind nginx killed", one_of_two_killed, postgresql),
        ]:
            site = Site(Path(folder), database).with_study()
            result = audit(site, crowd := fault(site, load))
            sound &= is_sound(result, load)
            where = "PostgreSQL" if database else "embedded"
            rows.append([name, where, crowd.failures.total(), *result[:4], "/".join(map(str, result.groups))])
    print_table(
        ["Fault", "Database", "Retries", "Pages acknowledged", "Lost", "Wrong times", "Extra", "Groups"], rows
    )
    sys.exit(not sound)


if __name__ == "__main__":
    main()
