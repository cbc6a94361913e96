from argparse import ArgumentParser

from analysis.wording import counted
from stimuli.management.base import SelectionCommand, chosen_translations
from stimuli.selection.filters import filters_among
from surveys.label_checks.creating import TRANSLATIONS_A_RATER, create_check


class Command(SelectionCommand):
    help = "Make a draft study in which raters check the labels of these translations."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--slug", default="", help="the new study's link name, which raters see")
        parser.add_argument(
            "--per-rater",
            type=int,
            default=TRANSLATIONS_A_RATER,
            metavar="N",
            help="the most translations that one rater gets (default: %(default)s)",
        )

    def handle(
        self, name: str, match: list[str], first: int | None, slug: str, per_rater: int, **options: object
    ) -> None:
        chosen = chosen_translations(name, match, first, filters_among(options))
        owner = chosen[0].passage.collection.team.owner
        study = create_check(chosen, slug=slug, owner=owner, per_rater=per_rater)
        groups = counted(study.groups.count() or 1, "group")
        self.stdout.write(
            f"Made the draft {study.slug}: {counted(len(chosen), 'translation')}, for {groups} of raters. "
            "Put in your own consent text and publish it in admin."
        )
