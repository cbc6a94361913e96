from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from analysis.errors import InputError
from analysis.wording import counted
from stimuli.aligning import DEFAULT_ENCODER, load_aligner
from stimuli.management.base import collection_named
from stimuli.neural import require_models
from stimuli.neural.progress import progress_bar


class Command(BaseCommand):
    help = "Propose word alignments for the translations that have none. Needs the models extra."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", metavar="NAME", help="the collection")
        add("--encoder", default=DEFAULT_ENCODER, help="a folder or Hugging Face name (default: %(default)s)")
        add(
            "--compare", action="store_true", help="report agreement with stored alignments, and save nothing"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        require_models()
        from stimuli.aligning.run import alignable

        collection, compare = collection_named(options["name"]), options["compare"]
        ids = list(alignable(collection, aligned=compare).values_list("id", flat=True))
        if ids:
            self.stdout.write((_compare if compare else _align)(load_aligner(options["encoder"]), ids))
        elif compare:
            raise InputError(f"“{collection}” has no alignments to compare with.")
        else:
            self.stdout.write(f"“{collection}” has no translation with a source and without alignments.")


def _align(aligner: Any, ids: list[int]) -> str:
    from stimuli.aligning.run import store_alignments

    aligned = 0
    with progress_bar("Aligning", len(ids)) as bar:
        for tried, stored in store_alignments(aligner, ids):
            bar.update(tried)
            aligned += stored
    left = f" Left out, as too long for the encoder: {len(ids) - aligned:,}." if aligned < len(ids) else ""
    return f"Aligned {counted(aligned, 'translation')} with {aligner.identity}.{left}"


def _compare(aligner: Any, ids: list[int]) -> str:
    from stimuli.aligning.run import Agreement

    agreement = Agreement()
    with progress_bar("Aligning", len(ids)) as bar:
        for tried in agreement.measure(aligner, ids):
            bar.update(tried)
    compared = counted(agreement.translations, "translation")
    return f"{aligner.identity} against the stored alignments of {compared}: {agreement}."
