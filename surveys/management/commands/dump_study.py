from surveys.draft.drafts import whole_draft
from surveys.management.base import StudyCommand, find_study
from surveys.studyfile.dumping import dump
from surveys.studyfile.yamltext import to_yaml


class Command(StudyCommand):
    help = "Write a study's draft, with its stimuli and plan, to standard output as a study file."

    def handle(self, slug: str, **options: object) -> None:
        self.stdout.write(to_yaml(dump(whole_draft(find_study(slug)))), ending="")
