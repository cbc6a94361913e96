import pytest
import sacrebleu
from hypothesis import example, given
from hypothesis import strategies as st
from sacrebleu.metrics.lib_ter import translation_edit_rate
from scipy import stats

from analysis.errors import InputError
from stimuli.models import Collection, Translation
from stimuli.scoring import run, ter
from stimuli.scoring.agreement import report

# Model-written: two references, two systems' output, and a score for each.
SEGMENTS = [
    (
        "The old bridge was closed on Monday.",
        "On Monday the old bridge shut.",
        "The old bridge closed Monday.",
        "Bridge old.",
    ),
    ("Prices rose by three percent.", "Prices went up 3%.", "Prices rose by 3%.", "Prices rose by 3%."),
    ("She didn't answer the letter.", "She sent no reply.", "She did not answer the letter.", ""),
]
ADEQUACY = [90, 20, 85, 80, 95, 0]


@pytest.fixture
def scored(bank):
    rows = [
        f"{number},{first},{second},{system},{text},{ADEQUACY[2 * number + index]},0.5"
        for number, (first, second, *outputs) in enumerate(SEGMENTS)
        for index, (system, text) in enumerate(zip("ab", outputs, strict=True))
    ]
    bank.table("\n".join(["id,reference,reference_2,system,mt,adequacy,comet", *rows]))
    bank.run("score_stimuli", "c")
    return Collection.objects.get()


def test_the_published_sentences_get_the_published_bleu(bank):
    outputs = [
        "He is unhappy he is not going to cinema.",
        "He is happy he is not going to cinema.",
        "He isn't happy he isn't going to cinema.",
        "He's not happy he's not going to the movies",
    ]
    bank.table(
        "reference,mt\n" + "".join(f"He is not happy he is not going to cinema.,{o}\n" for o in outputs)
    )
    bank.run("score_stimuli", "c", "--tokenize=intl")
    rows = bank.export()
    assert [float(row["bleu"]) for row in rows] == pytest.approx([63.98, 75.17, 23.90, 20.10], abs=0.005)
    assert rows[0]["bleu_settings"].startswith("nrefs:1|case:mixed|eff:yes|tok:intl|smooth:exp")


def test_segment_scores_equal_sacrebleu_s_and_keep_other_scores(scored):
    for translation in Translation.objects.all():
        arguments = translation.text, SEGMENTS[int(translation.passage.key)][:2]
        assert translation.scores == {
            "comet": 0.5,
            "bleu": sacrebleu.sentence_bleu(*arguments).score,
            "chrf": sacrebleu.sentence_chrf(*arguments).score,
            "ter": sacrebleu.sentence_ter(*arguments).score,
        }


def test_system_scores_and_settings_equal_sacrebleu_s(scored):
    first, second, *outputs = zip(*SEGMENTS, strict=True)
    for system, texts in zip(scored.system_scores, outputs, strict=True):
        for name, metric in {
            "bleu": sacrebleu.BLEU(),
            "chrf": sacrebleu.CHRF(),
            "ter": sacrebleu.TER(),
        }.items():
            assert system["scores"][name] == metric.corpus_score(texts, [first, second]).score
            assert system["settings"][name] == str(metric.get_signature())


def test_several_processes_give_the_same_scores(scored, bank, monkeypatch):
    alone = bank.export()
    Translation.objects.update(scores={"comet": 0.5})
    monkeypatch.setattr(run, "TRANSLATIONS_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(run, "PASSAGES_AT_ONCE", 1)
    bank.run("score_stimuli", "c")
    assert bank.export() == alone


def test_metrics_are_correlated_with_human_scores(scored):
    chrf = [scores["chrf"] for scores in Translation.objects.values_list("scores", flat=True)]
    expected = [f"{test(chrf, ADEQUACY).statistic:.3f}" for test in (stats.pearsonr, stats.spearmanr)]
    assert ["chrF", "Adequacy", "6", *expected] in report(scored).correlations
    assert ["comet", "Adequacy", "6", "not estimable", "not estimable"] in report(scored).correlations


def test_system_scores_are_marked_outdated_when_translations_come_or_go(scored):
    assert not report(scored).outdated
    Translation.objects.first().delete()
    assert report(scored).outdated


def test_chinese_is_split_into_characters_by_default(bank):
    bank.table("reference,mt\n今天天气很好。,今天天气不好。\n", "--languages=en-zh")
    bank.run("score_stimuli", "c")
    scores = Translation.objects.get().scores
    assert (
        scores["bleu"] == sacrebleu.sentence_bleu("今天天气不好。", ["今天天气很好。"], tokenize="zh").score
    )
    assert scores["ter"] == pytest.approx(100 / 7)


def test_translations_with_no_reference_are_left_out(bank):
    bank.table("source,reference,mt\nA,,a\nB,b,b\n")
    assert "with no reference: 1" in bank.run("score_stimuli", "c")
    assert bank.columns("chrf") == [("",), ("100",)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["c"], "no translation with a reference"),
        (["d"], "no collection “d”"),
        (["c", "--tokenize=x"], "not a tokeniser"),
    ],
)
def test_what_cannot_be_scored_is_refused(bank, arguments, message):
    bank.table("source,mt\nA,a\n")
    with pytest.raises(InputError, match=message):
        bank.run("score_stimuli", *arguments)


def test_a_system_can_stand_in_for_the_references(bank):
    bank.table("id,reference,system,mt\n1,Unused,human,a b c d\n1,Unused,machine,a b c x\n")
    bank.run("score_stimuli", "c", "--against=human")
    assert bank.columns("system", "ter") == [("human", ""), ("machine", "25")]
    assert bank.export()[1]["ter_settings"].endswith("|refs:human")


@given(*[st.lists(st.sampled_from("abcdefghijkl"), max_size=40)] * 2)
@example([*"x" * 30, *"badcfehg"], [*"abcdefgh", *"y" * 40])  # the best path leaves sacreBLEU's beam
def test_the_quick_ter_counts_the_same_edits_as_sacrebleu(words, reference):
    assert ter.edits(words, reference) == translation_edit_rate(words, reference)[0]


def test_segments_counts_the_translations_that_were_scored(bank):
    bank.table(
        "id,reference,translation\n"
        "1,The ferry departs at nine every morning.,The ferry leaves at nine every morning.\n2,,Uh.\n"
    )
    bank.run("score_stimuli", "c")
    collection = Collection.objects.get()
    for _ in ("as stored now", "as version 0.1.0 stored it"):
        row = dict(zip(*report(collection).systems, strict=True))
        assert (row["Segments"], row["BLEU"]) == ("1", "59.46")
        collection.system_scores[0].pop("segments", None)
