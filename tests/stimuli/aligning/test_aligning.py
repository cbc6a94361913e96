import gzip
import re
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stimuli.aligning.run import LinkAgreement
from stimuli.aligning.words import word_spans
from stimuli.models import Translation


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("¿Don't e-mail 3.50, Zoë?", "¿ Don't e-mail 3.50 , Zoë ?"),
        ("我爱NLP。", "我 爱 NLP 。"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
    ],
)
def test_words_are_split_from_punctuation(text, words):
    assert [text[start:end] for start, end in word_spans(text)] == words.split()


@given(st.text())
def test_words_cover_all_but_the_spaces(text):
    assert "".join("".join(text[start:end] for start, end in word_spans(text)).split()) == "".join(
        text.split()
    )


def test_agreement_counts_links_over_all_translations():
    agreement = LinkAgreement()
    agreement.add({(0, 0), (1, 1), (2, 2)}, {(0, 0), (1, 2)})
    agreement.add({(0, 0), (1, 0)}, {(0, 0), (1, 0)})
    assert str(agreement) == "precision 0.600, recall 0.750, F1 0.667"


def test_a_piece_left_over_joins_its_nearest_neighbour(models_extra):
    import torch

    from stimuli.aligning.aligner import matches

    similarity = torch.tensor([[0.9, 0.8, 0.1], [0.2, 0.3, 0.7]])
    assert matches(similarity).nonzero().tolist() == [[0, 0], [0, 1], [1, 2]]


def test_known_alignments_and_words_stay_and_a_long_text_is_left_out(bank, tiny_model):
    bank.table(
        "source,translation,tags,alignments\n"
        f"der hund,the dog,,0-1\ndie katze,the cat.,OK BAD,\nhund,{'dog ' * 50},,"
    )
    said = bank.run("align_stimuli", "c", "--encoder", tiny_model())
    known, tagged, long = Translation.objects.all()
    assert "Aligned 1 translation " in said and "too long for the encoder: 1." in said
    assert (known.alignments, known.score_settings, long.alignments) == ([[0, 1]], {}, [])
    assert tagged.words == [[0, 3], [4, 8]] and tagged.alignments


def test_words_are_linked_to_their_translations_sentence_by_sentence(bank, models_extra):
    bank.table(
        'source,translation\n"I bought a red car.\nThe car is fast.",'
        '"Compré un coche rojo.\nEl coche es rápido."'
    )
    bank.run("align_stimuli", "c")
    found = Translation.objects.get()
    assert {(1, 0), (3, 3), (4, 2), (7, 6), (9, 8)} <= set(map(tuple, found.alignments))
    assert all((i < 6) == (j < 5) for i, j in found.alignments)
    assert found.text[slice(*found.words[8])] == "rápido"
    assert found.passage.source[slice(*found.source_words[9])] == "fast"
    assert found.score_settings["alignments"].startswith("FacebookAI/xlm-roberta-base@")


def test_proposals_agree_with_the_alignments_of_mlqe(bank, models_extra, real_data):
    with gzip.open(real_data / "mlqe-ru-en" / "train.csv.gz", "rt", encoding="utf-8") as stream:
        bank.table("".join(islice(stream, 41)))
    before = list(Translation.objects.values())
    assert float(re.search(r"F1 (\d\.\d+)", bank.run("align_stimuli", "c", "--compare"))[1]) > 0.95
    assert list(Translation.objects.values()) == before
