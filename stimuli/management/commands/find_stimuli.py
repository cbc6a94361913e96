from itertools import groupby

from stimuli.management.base import SelectionCommand, chosen_translations
from stimuli.models import Translation
from stimuli.selection.differences import differences
from stimuli.selection.filters import filters_among, named_scores


class Command(SelectionCommand):
    help = "List translations or matched sets, with the words that differ from the reference in [brackets]."
    default_first = 20

    def handle(self, name: str, match: list[str], first: int | None, **options: object) -> None:
        chosen = chosen_translations(name, match, first, filters_among(options))
        for passage, translations in groupby(chosen, lambda each: each.passage):
            lines = [f"Passage {passage}"]
            if passage.reference:
                lines.append(f"  reference: {passage.reference}")
            lines.extend(map(_described, translations))
            self.stdout.write("\n".join(lines) + "\n\n")


def _described(translation: Translation) -> str:
    pieces, _ = differences(translation.text, translation.passage.reference)
    text = "".join(f"[{piece.text}]" if piece.differs else piece.text for piece in pieces)
    scores = (f"{name} {value}" for name, value in named_scores(translation))
    verdict = {True: "confirmed", False: "rejected", None: ""}[translation.confirmed]
    facts = ", ".join(filter(None, [translation.system, translation.label, verdict, *scores]))
    return f"  {facts}\n    {text}"
