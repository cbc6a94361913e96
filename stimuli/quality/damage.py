"""Ruined translations to learn from. Real MT output has so few that a model would not know them for bad."""

import random
from collections.abc import Sequence

from stimuli.quality import Pair

ROWS_FOR_EACH = 20


def shuffled(text: str, draw: random.Random) -> str:
    words = text.split()
    return " ".join(draw.sample(words, len(words)))


def damaged(pairs: Sequence[Pair], draw: random.Random) -> list[Pair]:
    """Return some pairs with the translation ruined: shuffled, another row's, or left as the source."""
    found = []
    for turn, (source, text) in enumerate(draw.sample(pairs, len(pairs) // ROWS_FOR_EACH)):
        other_source, other = draw.choice(pairs)
        salad = shuffled(text, draw) if len(text.split()) > 4 else text
        unrelated = other if other_source != source else text
        ways = (salad, unrelated, salad, source)
        ruined = ways[turn % len(ways)]
        if ruined != text:
            found.append((source, ruined))
    return found
