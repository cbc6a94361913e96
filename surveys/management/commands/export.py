from argparse import ArgumentParser
from pathlib import Path

from analysis.wording import counted
from surveys.exporting.bundle import PARTS, export
from surveys.management.base import StudyCommand, find_study


class Command(StudyCommand):
    help = "Write a study's data, codebook, study files and analysis plan to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="The folder to write to.")
        parser.add_argument("--simulated", action="store_true", help="Simulated participants, not real ones.")
        parser.add_argument(
            "--only", action="append", default=[], choices=PARTS, help="Write this part alone. Repeatable."
        )

    def handle(self, slug: str, out: Path, simulated: bool, only: list[str], **options: object) -> None:
        count = export(
            find_study(slug),
            out,
            simulated=simulated,
            only=only,
            report=lambda line: self.stdout.write(f"  {line}"),
        )
        kind = "simulated participant" if simulated else "participant"
        self.stdout.write(f"Exported {counted(count, kind)} to {out}.")
