from argparse import ArgumentParser
from typing import Any

from analysis.errors import InputError
from analysis.wording import counted
from stimuli.management.base import SelectionCommand
from surveys.draft.items import add_items, picks_from
from surveys.management.base import find_study


class Command(SelectionCommand):
    help = (
        "Add translations to a study's draft as items. A matched set is one item, with a condition per label."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--study", required=True, metavar="SLUG")
        parser.add_argument("--block", required=True, help="the block that gets the items")
        parser.add_argument(
            "--condition",
            action="append",
            default=[],
            metavar="CONDITION=LABEL",
            help="with --match: a condition's label (default: a condition named after each label)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        study = find_study(options["study"])
        if not (block := study.blocks.filter(key=options["block"]).first()):
            keys = ", ".join(study.blocks.values_list("key", flat=True)) or "none"
            raise InputError(f"“{study.slug}” has no block “{options['block']}”. Its blocks: {keys}.")
        labels = dict(text.partition("=")[::2] for text in options["condition"])
        if unknown := set(labels.values()) - set(options["match"]):
            raise InputError(f"--condition names the label “{min(unknown)}”, which is not given to --match.")
        labels |= {label: label for label in options["match"] if label not in {*labels, *labels.values()}}
        chosen = self.chosen(options)
        passages = list(dict.fromkeys(each.passage for each in chosen))
        rules = {condition: f"label:{label}" for condition, label in labels.items()}
        items = add_items(block, picks_from(passages, chosen, "" if rules else "selected", rules))
        self.stdout.write(f"Added {counted(len(items), 'item')} to block {block} of {study.slug}.")
