from analysis.spec.label_rules import VERDICTS
from surveys.label_checks.verdicts import record_verdicts
from surveys.management.base import StudyCommand, find_study


class Command(StudyCommand):
    help = "Record a check study's verdicts on its translations. Simulated ratings never count."

    def handle(self, slug: str, **options: object) -> None:
        check = record_verdicts(find_study(slug))
        for translation, _, verdict in check.checked:
            self.stdout.write(f"{VERDICTS[verdict]:12} {translation.passage}, {translation}")
        self.stdout.write(f"Recorded from real ratings: {check.tally}.")
