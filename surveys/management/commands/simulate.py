from argparse import ArgumentParser

from surveys.management.base import StudyCommand, find_study


class Command(StudyCommand):
    help = "Store simulated participants, apart from the real ones. They replace any simulated before."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("-n", type=int, required=True, help="How many, over all groups. 0 removes them.")
        parser.add_argument("--seed", type=int, default=1, help="The same seed gives the same rows.")

    def handle(self, slug: str, n: int, seed: int, **options: object) -> None:
        study = find_study(slug)
        from surveys.review.rehearsing import simulate

        statuses = simulate(study, n, seed)
        counts = ", ".join(
            f"{count:,} {status.replace('_', ' ')}" for status, count in statuses.most_common()
        )
        self.stdout.write(f"Simulated participants of {slug}: {counts or 'none'}.")
        if n:
            self.stdout.write("Pass --simulated to export or analyze to see them.")
