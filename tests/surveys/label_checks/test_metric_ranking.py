import pytest
import sacrebleu

from analysis.report.sections.rankings import rankings_section
from stimuli.models import Translation
from surveys.results.datasets import load_dataset
from tests.studies import example, published
from tests.visitors import Visitor

STUDY = """
    format: 1
    slug: any-name
    title: Rank
    blocks:
      - key: only
        stages:
          - key: page
            questions: [{key: rank, kind: ranking, text: Rank., options_are_translations: true}]
        items: [{key: s1, passage: p}]
    stimuli:
      passages:
        - key: p
          translations:
            - {system: a, text: A, scores: {bleu: 10, ter: 20}}
            - {system: b, text: B, scores: {bleu: 60, ter: 50}}
            - {system: c, text: C, scores: {bleu: 30, ter: 50}}
"""


def test_the_examples_scores_are_sacrebleus(db):
    example("metric-ranking")
    assert Translation.objects.count() == 12
    for translation in Translation.objects.all():
        expected = sacrebleu.sentence_bleu(translation.text, [translation.passage.reference]).score
        assert translation.scores == {"bleu": pytest.approx(expected, abs=0.005)}


def test_peoples_ranking_stands_beside_each_metrics(db):
    study = published(STUDY)
    for ranks in ((1, 2, 3), (1, 3, 2), (2, 1, 3)):
        Visitor(study).submit().submit(**{f"q1_{option}": rank for option, rank in enumerate(ranks, 1)})
    overall, item = rankings_section(load_dataset(study)).blocks
    assert item.rows == [
        ["A\na", "1\n1.33", "3\n10.00", "1\n20.00"],
        ["B\nb", "2\n2.00", "1\n60.00", "2.5\n50.00"],
        ["C\nc", "3\n2.67", "2\n30.00", "2.5\n50.00"],
    ]
    # BLEU has B > C > A: the three agree on 1, 0 and 2 of 3 pairs. TER has A first: 2, 2 and 1 of 2.
    assert [(row[0], row[2], row[4]) for row in overall.rows] == [
        ("BLEU", "33.3", "0 of 1"),
        ("TER", "83.3", "1 of 1"),
    ]


@pytest.mark.parametrize("name", ["metric-ranking", "stimulus-check"])
def test_the_examples_report_with_nobody(bank, tmp_path, name):
    example(name)
    bank.run("analyze", name, f"--out={tmp_path / 'report'}")
    assert "not estimable" in (tmp_path / "report/report.html").read_text("utf-8")
