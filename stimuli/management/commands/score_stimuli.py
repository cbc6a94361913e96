from argparse import ArgumentParser
from typing import Any

from tqdm import tqdm

from analysis.errors import InputError
from stimuli.management.base import CollectionCommand, collection_named
from stimuli.quality.run import estimate_collection
from stimuli.quality.scale import Scale
from stimuli.scoring.agreement import report
from stimuli.scoring.metrics import TOKENIZERS
from stimuli.scoring.run import Scoring


class Command(CollectionCommand):
    help = "Add BLEU, chrF and TER to every translation that has a reference, and score each system."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--tokenize",
            default="",
            metavar="T",
            help=f"BLEU's tokeniser: {', '.join(TOKENIZERS)} (default: by target language, mostly 13a)",
        )
        parser.add_argument(
            "--against",
            action="append",
            default=[],
            metavar="SYSTEM",
            help="use this system's output as the reference; may be repeated",
        )
        parser.add_argument(
            "--qe",
            metavar="MODEL",
            help="also estimate quality, with a folder from train_qe or a regression model on Hugging Face",
        )
        parser.add_argument(
            "--qe-scale", metavar="WORST:BEST", help="a published model's outputs that count as 0 and 100"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        collection = collection_named(options["name"])
        scoring, outcomes = None, []
        referenced = collection.passages.exclude(reference="", extra_references=[])
        if not options["qe"] or options["against"] or referenced.exists():
            scoring = Scoring(collection, options["tokenize"], options["against"])
        if options["qe"]:
            scale = Scale.parse(options["qe_scale"]) if options["qe_scale"] else None
            outcomes.append(estimate_collection(collection, options["qe"], scale))
        elif options["qe_scale"]:
            raise InputError("--qe-scale needs --qe.")
        if scoring:
            with tqdm(total=scoring.total, unit=" translations", delay=2, leave=False, mininterval=1) as bar:
                for done in scoring.run():
                    bar.update(done)
            outcomes.append(scoring.outcome())
        results = report(collection)
        parts = [*outcomes, _aligned(results.systems), "\n".join(results.settings)]
        self.stdout.write("\n\n".join(filter(None, [*parts, _aligned(results.correlations)])))


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligners = [str.ljust, str.ljust, *[str.rjust] * len(widths)]
    return "\n".join(
        "  ".join(align(cell, width) for align, cell, width in zip(aligners, row, widths, strict=False))
        for row in rows
    )
