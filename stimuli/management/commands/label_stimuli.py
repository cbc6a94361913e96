from argparse import ArgumentParser

from analysis.errors import InputError
from analysis.wording import counted
from stimuli.management.base import CollectionCommand, collection_named
from stimuli.selection.filters import parse_bounds
from stimuli.selection.labelling import apply_thresholds, shares
from stimuli.selection.overview import overview
from stimuli.selection.thresholds import (
    DEFAULTS_NOTE,
    Bounds,
    Threshold,
    check_thresholds,
    default_thresholds,
    scales_note,
    scales_of,
)


class Command(CollectionCommand):
    help = f"Label translations by thresholds on their human scores, and report the shares. {DEFAULTS_NOTE}"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--label",
            action="append",
            nargs="+",
            metavar=("LABEL", "SCORE=LO:HI"),
            help="as in: clear fluency=75: adequacy_z=0.5: (repeat it; the first that fits is given)",
        )
        parser.add_argument("--scale", default="", metavar="LO:HI", help="the ends of the raw scores' scale")
        parser.add_argument("--z", action="store_true", help="use the default thresholds for z scores")
        parser.add_argument(
            "--replace", action="store_true", help="also replace labels that were imported, typed or checked"
        )
        parser.add_argument("--dry-run", action="store_true", help="report the shares and change nothing")

    def handle(
        self,
        name: str,
        label: list[list[str]] | None,
        scale: str,
        z: bool,
        replace: bool,
        dry_run: bool,
        **options: object,
    ) -> None:
        collection = collection_named(name)
        held = overview(collection)
        given = [_threshold(*words) for words in label or ()]
        if z and (given or not any(score.endswith("_z") for score in held.ranges)):
            raise InputError("--z picks the default thresholds, so it needs z scores and no --label.")
        scales = scales_of(held, scale)
        thresholds = given or default_thresholds(held, scales, z)
        check_thresholds(thresholds, held)
        found = shares(collection, thresholds, replace)
        width = max(len(row.label or "no label") for row in found.rows)
        for row in found.rows:
            line = f"{row.label or 'no label':{width}} {row.translations:9,} {row.percent:6.2f}%  {row.rule}"
            self.stdout.write(line.rstrip())
        self.stdout.write(found.summary if given else f"{found.summary} {DEFAULTS_NOTE}")
        if scales and not (given or z):
            self.stdout.write(f"{scales_note(scales)} Give another with --scale.")
        changed = 0 if dry_run else apply_thresholds(collection, thresholds, replace)
        self.stdout.write(f"Changed {counted(changed, 'label')}.")


def _threshold(label: str, *conditions: str) -> Threshold:
    bounds = {}
    for condition in conditions:
        score, _, text = condition.partition("=")
        bounds[score.replace("-", "_")] = Bounds(*parse_bounds(score, text))
    return Threshold(label.strip(), bounds)
