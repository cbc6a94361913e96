"""CPU time of every command and admin action on SQLite, at a usual size and at ten times that.

python -m benchmarks.everything [SHAPE ...] [--only 'rename*' ...] [--sizes 1 10] [--profile] [--all-rows]

A whole run also names each address, form and command that no row covers.
"""

import argparse
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from django.core.management import call_command

from benchmarks.everything.meter import Cost, Meter
from tests.rig import print_table
from tests.rig.scratch import scratch_site
from trustsurvey.garbage import collect_garbage_rarely

# Each shape's function, by its module. They load once Django has.
SHAPES = {
    "questions": "studies",
    "versions": "studies",
    "participants": "studies",
    "logs": "studies",
    "server": "server",
    "systems": "collections",
    "passages": "collections",
    "sentences": "collections",
}
# So that no row pays for loading them.
LOADED_FIRST = ("pandas", "scipy.stats", "sacrebleu", "analysis.report.canvas", "analysis.rehearsal.power")
# Rows that stay under this many seconds are shown as one.
QUICK = 0.2
COLUMNS = ["Shape", "Work", "CPU s, usual", "CPU s, larger", "Ratio", "In the request", "Locked", "Queries"]


def table_rows(usual: dict[str, Cost], larger: dict[str, Cost], quick: float) -> Iterator[list[str]]:
    names = sorted(usual.keys() & larger.keys(), key=lambda name: -larger[name].seconds)
    shown = {name: name for name in names if larger[name].seconds >= quick}
    if others := [name for name in names if name not in shown]:
        shown[others[0]] = f"the slowest of {len(others)} others"
    for name, title in shown.items():
        small, large = usual[name], larger[name]
        yield [
            title,
            f"{small.seconds:.2f}",
            f"{large.seconds:.2f}",
            f"{large.seconds / small.seconds:.1f}",
            "" if large.in_request is None else f"{large.in_request:.2f}",
            f"{large.locked:.2f}",
            f"{small.queries:,} to {large.queries:,}",
        ]


def measure(folder: Path, options: argparse.Namespace) -> list[str]:
    """Print a table for each shape, and return what went wrong or was not covered."""
    from benchmarks.everything.bench import Bench
    from benchmarks.everything.coverage import Coverage

    for name in LOADED_FIRST:
        import_module(name)
    collect_garbage_rarely()
    coverage, problems = Coverage(), []
    for shape in options.shapes:
        build = getattr(import_module(f"benchmarks.everything.{SHAPES[shape]}"), shape)
        meters = []
        for size in options.sizes:
            call_command("flush", interactive=False, reset_sequences=False, verbosity=0)
            meter = Meter(options.only, profiles=options.profile and size == options.sizes[-1])
            (files := folder / f"{shape}-{size}").mkdir()
            build(Bench(meter, coverage, files), size)
            meters.append(meter)
            problems += [f"Failed: {name}, in {shape} at size {size}" for name in meter.failed]
        rows = table_rows(meters[0].costs, meters[-1].costs, 0 if options.all_rows else QUICK)
        print_table(COLUMNS, ([shape, *row] for row in rows))
    is_whole = not options.only and set(options.shapes) == set(SHAPES)
    return problems + (coverage.gaps() if is_whole else [])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("shapes", nargs="*", default=list(SHAPES), metavar="SHAPE", help=", ".join(SHAPES))
    add("--only", nargs="+", default=[], metavar="ROW", help="rows' names, in which * stands for anything")
    add("--sizes", nargs="+", type=int, default=[1, 10], help="multiples of the usual size")
    add("--profile", action="store_true", help="show where each row's time goes at the last size")
    add("--all-rows", action="store_true", help="list the quick rows too")
    options = parser.parse_args()
    if unknown := set(options.shapes) - set(SHAPES):
        parser.error(f"there is no shape called {', '.join(unknown)}")
    with scratch_site(load_django=True) as folder:
        problems = measure(folder, options)
    sys.exit("\n".join(problems) or 0)


if __name__ == "__main__":
    main()
