"""People see what the researcher wrote."""

import json

import pytest

from surveys.models import Response
from tests.rig.browser.profiles import PHONE
from tests.studies import published

SOURCE = "Take with food.\n\nDo not:\n  - drive\n  - drink   alcohol"
TRANSLATION = "  Aspirin يؤخذ مع الطعام.\n\nلا:\n  - تقد السيارة"
NOTE = "First line.\n  Second line."
STUDY = f"""
    format: 1
    slug: written
    title: Written
    blocks:
      - key: only
        stages:
          - key: page
            instructions: "Read this.\\nThen  answer.\\n\\nاقرأ هذا.\\n\\n- واحد\\n- اثنان"
            show_context: true
            show_source: true
            show_translation: true
            cues:
              - {{key: errors, kind: errors}}
              - {{key: note, kind: note, options: {{text: {json.dumps(NOTE)}}}}}
              - {{key: back_translation, kind: back_translation}}
              - {{key: light, kind: light, options: {{fair_from: null}}}}
            questions:
              - {{key: best, kind: choice, text: "Which?\\n  Pick one.", options_are_translations: true}}
              - {{key: tool, kind: choice, text: DeepL أفضل؟, options: [DeepL أفضل, "-2", Neither.]}}
              - {{key: why, kind: text, text: Why?, required: false}}
        items: [{{key: a, passage: a, translation: one}}]
    stimuli:
      passages:
        - key: a
          context: From a leaflet.
          source: {json.dumps(SOURCE)}
          source_language: en
          target_language: ara
          translations:
            - system: one
              text: {json.dumps(TRANSLATION)}
              errors: [{{start: 10, end: 14}}]
              scores: {{qe: 80}}
              attributes: {{back_translation: {json.dumps(SOURCE)}}}
            - {{system: two, text: Aspirin Forte 500 فقط.}}
"""
SCALES = """
    format: 1
    slug: scales
    title: Scales
    blocks:
      - key: only
        stages:
          - key: page
            questions:
              - key: agree
                text: Agreed?
                options: [Completely disagree, Disagree, Somewhat disagree, Undecided, Somewhat agree, Agree,
                          Completely agree]
              - key: acuerdo
                text: ¿De acuerdo?
                options: [Completamente en desacuerdo, Bastante, Moderadamente, Algo, Poco, Apenas, Nada]
"""
BROKEN_WORDS = """[...document.querySelectorAll(".options span")].flatMap(({ firstChild: text }) =>
    [...text.data.matchAll(/\\S+/g)].filter(({ 0: word, index }) => {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      return new Set([...range.getClientRects()].filter((box) => box.width).map((box) => box.top)).size > 1;
    }).map(([word]) => word))"""


def style(tab, name, selector, text=None):
    return tab.run("(element, name) => getComputedStyle(element)[name]", tab.find(selector, text), name)


def test_texts_keep_their_lines_and_spaces_and_are_not_flagged_as_altered(new_tab):
    tab = new_tab(size=PHONE)
    tab.start(published(STUDY))
    shown = {".source .text": SOURCE, ".translation .text": TRANSLATION, ".cue .text": SOURCE}
    for selector, text in {**shown, ".aids .notice": NOTE, "#q1 label span": TRANSLATION}.items():
        assert tab.text(selector).rstrip() == text
    assert [line.strip() for line in tab.text(".instructions p").splitlines() if line] == [
        "Read this.",
        "Then  answer.",
    ]
    assert tab.run("legend => legend.offsetHeight", tab.find("#q1 legend")) < 60  # Two lines.
    tab.assert_usable()
    tab.choose("Forte", "Neither.")
    tab.press()
    assert Response.objects.get().text_altered is False


@pytest.mark.parametrize(("language", "mixed"), [("en", "ltr"), ("ar", "rtl")])
def test_each_text_runs_its_own_way_in_a_study_of_either_direction(tab, language, mixed):
    tab.start(published(STUDY, language=language))
    expected = {
        (".context .text", None): "ltr",
        (".source .text", None): "ltr",
        (".translation .text", None): "rtl",
        (".aids .notice", None): "ltr",
        (".instructions p", "Read this."): "ltr",
        (".instructions p", "اقرأ"): "rtl",
        (".instructions li", None): "rtl",
        ("#q1 [lang=ar]", "Forte"): "rtl",
        ("#q2 legend span", None): mixed,
        ("#q2 label span", "DeepL"): mixed,
        ("#q2 label span", "-2"): "ltr",
        ("#q2 label span", "Neither."): "ltr",
    }
    assert {place: style(tab, "direction", *place) for place in expected} == expected


def test_a_text_question_is_in_the_pages_font_and_two_lamps_stand_upright(tab):
    tab.start(published(STUDY))
    fonts = [style(tab, "fontFamily", each) for each in ("#q3 legend", "#q3 input", "h1", ".source .text")]
    assert fonts[0] == fonts[1] == fonts[2] != fonts[3]
    assert len(tab.all(".lamps i")) == 2
    assert tab.run("lamps => lamps.offsetHeight > lamps.offsetWidth", tab.find(".lamps"))


@pytest.mark.parametrize("width", [360, 725, 1280])
def test_a_seven_point_scale_breaks_no_word_beside_an_error(new_tab, width):
    tab = new_tab(size=(width, 800))
    tab.start(published(SCALES))
    tab.press()
    assert len(tab.all(".faulty")) == 2 and tab.run(BROKEN_WORDS) == []
    tab.assert_usable()
