import random

import pytest
from sacrebleu.metrics.lib_ter import translation_edit_rate

from stimuli.scoring import ter


def post_edited(words, vocabulary, chance):
    """Some runs are moved, cut or added. A long one takes the best path out of sacreBLEU's beam."""
    edited = [chance.choice(vocabulary) if chance.random() < 0.15 else word for word in words]
    for _ in range(chance.randrange(5)):
        start, length = chance.randint(0, len(edited)), chance.choice([1, 2, 3, 11, 24, 27])
        run, action = edited[start : start + length], chance.choice(["move", "move", "cut", "add"])
        if action == "add":
            run = chance.choices(vocabulary, k=length)
        else:
            del edited[start : start + length]
        if action != "cut":
            place = chance.randint(0, len(edited))
            edited[place:place] = run
    return edited


@pytest.mark.parametrize("seed", range(16))
def test_paragraphs_take_the_same_edits_as_in_sacrebleu(seed):
    chance = random.Random(seed)
    # With few distinct words, the search runs out of tries.
    vocabulary = [str(number) for number in range(chance.choice([4, 30, 300, 300]))]
    words = chance.choices(vocabulary, k=chance.randint(20, 65))
    edited = post_edited(words, vocabulary, chance)
    assert ter.edits(words, edited) == translation_edit_rate(words, edited)[0]


@pytest.mark.parametrize("lengths", [(0, 0), (0, 3), (3, 0), (1, 120), (2, 130), (120, 1)])
def test_texts_of_very_different_lengths_take_the_same_edits_as_in_sacrebleu(lengths):
    words, reference = ([str(place % 7) for place in range(length)] for length in lengths)
    assert ter.edits(words, reference) == translation_edit_rate(words, reference)[0]
