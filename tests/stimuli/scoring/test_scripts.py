"""Scores in scripts without spaces. The sentences are model-written."""

import pytest
import sacrebleu

from stimuli.models import Collection, Passage, Translation

CHINESE = ("这座旧桥星期一已经关闭了。", "这座老桥星期一已经关闭。")
JAPANESE = ("ふるいはしは月曜日にとじられました。", "ふるいはしは火曜日にとじられた。")
THAI = ("สะพานเก่าถูกปิดเมื่อวันจันทร์", "สะพานเก่าถูกปิดเมื่อวันศุกร์")
ENGLISH = ("The old bridge was closed on Monday.", "The old bridge closed on Monday.")


def scored(bank, tag, *pairs):
    rows = [f"{number},{reference},a,{text},{tag}" for number, (reference, text) in enumerate(pairs)]
    bank.table("\n".join(["id,reference,system,translation,target_language", *rows]))
    bank.run("score_stimuli", "c")
    return [each.scores for each in Translation.objects.order_by("passage__key")]


def bleu(pair, tokenize):
    return pytest.approx(sacrebleu.sentence_bleu(pair[1], [pair[0]], tokenize=tokenize).score)


@pytest.mark.parametrize(
    ("tag", "stored"), [("zh", "zh"), ("zho_Hans", "zh-Hans"), ("cmn", "zh"), ("yue", "yue"), ("", "")]
)
def test_chinese_scores_the_same_under_any_tag(bank, tag, stored):
    [scores] = scored(bank, tag, CHINESE)
    assert Passage.objects.get().target_language == stored
    assert scores["bleu"] == bleu(CHINESE, "zh")
    assert scores["ter"] == pytest.approx(100 * 2 / 13)  # One character replaced and one dropped.


@pytest.mark.parametrize(
    ("tag", "pair", "edits"),
    [("jpn", JAPANESE, 3), ("", JAPANESE, 3), ("tha_Thai", THAI, 4), ("", THAI, 4)],
)
def test_kana_and_thai_are_split_into_characters(bank, tag, pair, edits):
    [scores] = scored(bank, tag, pair)
    assert scores["bleu"] == bleu(pair, "char")
    assert scores["ter"] == pytest.approx(100 * edits / len(pair[0]))
    assert Translation.objects.get().score_settings["ter"].endswith("|split:char")


def test_an_untagged_test_set_is_scored_as_one(bank):
    pairs = [JAPANESE, JAPANESE, JAPANESE, ("東京都庁 Tokyo", "東京都 Tokyo")]
    scored(bank, "", *pairs)
    references, texts = zip(*pairs, strict=True)
    [system] = Collection.objects.get().system_scores
    expected = sacrebleu.corpus_bleu(texts, [references], tokenize="char").score
    assert system["scores"]["bleu"] == pytest.approx(expected)


def test_untagged_texts_in_several_scripts_each_get_their_own_tokeniser(bank):
    chinese, english = scored(bank, "", CHINESE, ENGLISH)
    assert (chinese["bleu"], english["bleu"]) == (bleu(CHINESE, "zh"), bleu(ENGLISH, "13a"))
