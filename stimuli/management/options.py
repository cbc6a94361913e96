"""Options that several commands take."""

from argparse import ArgumentParser


def add_map_option(parser: ArgumentParser, help: str) -> None:
    """Adds --map. The command receives every FIELD=COLUMN that was given as the list `mapped`."""
    parser.add_argument(
        "--map", dest="mapped", action="extend", nargs="+", default=[], metavar="FIELD=COLUMN", help=help
    )
