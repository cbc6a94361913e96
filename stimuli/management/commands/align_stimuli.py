from argparse import ArgumentParser
from typing import TYPE_CHECKING

from analysis.errors import InputError
from analysis.wording import counted
from stimuli.aligning import DEFAULT_ENCODER, load_aligner
from stimuli.aligning.run import LinkAgreement, alignable, store_alignments
from stimuli.management.base import CollectionCommand, collection_named
from stimuli.neural import require_models
from workspace.progress import progress_bar

if TYPE_CHECKING:
    from stimuli.aligning.aligner import Aligner


class Command(CollectionCommand):
    help = "Propose word alignments for the translations that have none. Needs the models extra."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--encoder", default=DEFAULT_ENCODER, help="a folder or Hugging Face name (default: %(default)s)")
        add(
            "--compare", action="store_true", help="report agreement with stored alignments, and save nothing"
        )

    def handle(self, name: str, encoder: str, compare: bool, **options: object) -> None:
        require_models()
        collection = collection_named(name)
        ids = list(alignable(collection, aligned=compare).values_list("id", flat=True))
        if ids:
            work = _compare if compare else _align
            self.stdout.write(work(load_aligner(encoder), ids))
        elif compare:
            raise InputError(f"“{collection}” has no alignments to compare with.")
        else:
            self.stdout.write(f"“{collection}” has no translation with a source and without alignments.")


def _align(aligner: "Aligner", ids: list[int]) -> str:
    aligned = 0
    with progress_bar("sentences", total=len(ids), logged_as="Aligning") as bar:
        for tried, stored in store_alignments(aligner, ids):
            bar.update(tried)
            aligned += stored
    left = f" Left out, as too long for the encoder: {len(ids) - aligned:,}." if aligned < len(ids) else ""
    return f"Aligned {counted(aligned, 'translation')} with {aligner.identity}.{left}"


def _compare(aligner: "Aligner", ids: list[int]) -> str:
    agreement = LinkAgreement()
    with progress_bar("sentences", total=len(ids), logged_as="Aligning") as bar:
        for tried in agreement.measure(aligner, ids):
            bar.update(tried)
    compared = counted(agreement.translations, "translation")
    return f"{aligner.identity} against the stored alignments of {compared}: {agreement}."
