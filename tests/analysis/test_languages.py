import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.languages import direction_of, language_of, normal_tag, unspaced_script


@pytest.mark.parametrize(
    ("written", "usual"),
    [
        *[(code, "de") for code in ("de", " DE ", "deu", "ger", "deu_Latn")],
        *[(code, "ar") for code in ("ara", "arb", "arb_Arab")],
        ("arb_Latn", "ar-Latn"),
        ("zho_Hans", "zh-Hans"),
        ("zh-cmn-hant", "zh-Hant"),
        ("cmn", "zh"),
        ("yue_Hant", "yue-Hant"),
        ("jpn_Jpan", "ja"),
        ("pt_br", "pt-BR"),
        ("spa-419", "es-419"),
        ("iw", "he"),
        ("prs_Arab", "fa-AF"),
        ("ca-valencia", "ca-valencia"),
        ("qqq", "qqq"),
        ("", ""),
    ],
)
def test_a_tag_gets_its_usual_spelling(written, usual):
    assert normal_tag(written) == usual


@pytest.mark.parametrize("text", ["English", "e", "en-", "en us", "en\nx", "中文"])
def test_what_is_no_tag_is_refused(text):
    with pytest.raises(ValueError, match="is not a language tag"):
        normal_tag(text)


@given(st.from_regex(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}", fullmatch=True))
def test_every_tag_that_the_first_release_took_has_one_lasting_spelling(tag):
    assert normal_tag(normal_tag(tag)) == normal_tag(tag) == normal_tag(tag.upper())
    assert direction_of(tag) in ("ltr", "rtl", "auto")


def test_direction_follows_the_script():
    right_to_left = [
        "ara",
        "arb",
        "fas",
        "heb",
        "urd",
        "ckb",
        "dv",
        "yi",
        "ary",
        "pa-PK",
        "az-Arab",
        "ff-Adlm",
    ]
    assert {direction_of(tag) for tag in right_to_left} == {"rtl"}
    assert {direction_of(tag) for tag in ("en", "ar-Latn", "ku", "pa", "zho_Hans")} == {"ltr"}
    assert {direction_of(tag) for tag in ("", "qqq", "und")} == {"auto"}


def test_an_engine_goes_by_the_language_alone():
    assert [language_of(tag) for tag in ("zho_Hant", "eng-GB", "")] == ["zh", "en", ""]


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("请打开 Windows 设置。", "Hani"),
        ("設定画面を開いてください。", "Jpan"),
        ("โปรดเปิดการตั้งค่า", "Thai"),
        ("설정을 여세요.", ""),
        ("The sign reads 出口, or exit.", ""),
        ("…", ""),
    ],
)
def test_without_a_known_tag_the_text_shows_whether_it_has_spaces(text, script):
    assert unspaced_script("", text) == unspaced_script("qqq", text) == script
    assert unspaced_script("ja-Latn", text) == ""
