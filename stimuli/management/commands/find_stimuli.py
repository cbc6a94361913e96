from itertools import groupby
from typing import Any

from stimuli.management.base import SelectionCommand
from stimuli.models import Translation
from stimuli.selection.differences import differences
from stimuli.selection.filters import named_scores


class Command(SelectionCommand):
    help = "List translations or matched sets, with the words that differ from the reference in [brackets]."
    first = 20

    def handle(self, *args: Any, **options: Any) -> None:
        for passage, translations in groupby(self.chosen(options), lambda each: each.passage):
            lines = [f"Passage {passage}", *(f"  reference: {passage.reference}",) * bool(passage.reference)]
            self.stdout.write("\n".join([*lines, *map(_described, translations)]) + "\n\n")


def _described(translation: Translation) -> str:
    pieces, _ = differences(translation.text, translation.passage.reference)
    text = "".join(f"[{piece.text}]" if piece.differs else piece.text for piece in pieces)
    scores = (f"{name} {value}" for name, value in named_scores(translation))
    verdict = {True: "confirmed", False: "rejected", None: ""}[translation.confirmed]
    return (
        f"  {', '.join(filter(None, [translation.system, translation.label, verdict, *scores]))}\n    {text}"
    )
