import re

import pytest

from surveys.models import Response
from tests.studies import published
from tests.surveys.participant.studies import SHUFFLED
from tests.visitors import Visitor

BRANCHING = """
    format: 1
    slug: branching
    title: Branching
    blocks:
      - key: only
        stages:
          - key: first
            questions: [{key: tools, kind: multiple, text: Tools?, options: [App, Book]}]
          - key: second
            questions:
              - {key: which, text: App?, options: [A, B], shown_if_question: tools, shown_if_answers: [1]}
              - {key: always, text: Always?, options: [A, B]}
"""


def test_shuffled_options_hold_still_and_their_order_is_stored(db):
    study, item_orders, option_orders = published(SHUFFLED), set(), set()
    for _ in range(12):
        visitor, shown = Visitor(study).submit(), []
        for number in (1, 2, 3):
            assert f"Number {number} of 3" in visitor.html
            codes = visitor.form.choices["q1"]
            assert re.findall(r'value="(\d)"><span dir="auto">(.)', visitor.html) == [
                (c, " ABCD"[int(c)]) for c in codes
            ]
            assert (
                visitor.open(visitor.url).form.choices["q1"]
                == visitor.submit(q1="").form.choices["q1"]
                == codes
            )
            shown.append([int(code) for code in codes])
            visitor.submit(q1="1")
        stored = [page.option_orders for page in visitor.participant.responses.order_by("position")]
        assert [order for page in stored for order in page.values()] == shown
        item_orders.add(tuple(name for page in stored for name in page))
        option_orders.update(map(tuple, shown))
    assert len(item_orders) > 1 and len(option_orders) > 3


def test_a_page_whose_questions_do_not_apply_is_skipped(db):
    visitor = Visitor(published(SHUFFLED)).submit()
    assert "Why B?" not in visitor.submit(q1="1").html
    assert "Why B?" in visitor.submit(q1="2").html
    assert 'id="finished"' in visitor.submit().submit(q1="3").html
    assert Response.objects.count() == 4


@pytest.mark.parametrize(("tools", "asked"), [(["1", "2"], True), (["2"], False)])
def test_a_question_is_asked_and_stored_only_after_its_answer(db, tools, asked):
    visitor = Visitor(published(BRANCHING)).submit().submit(q1=tools)
    assert ("App?" in visitor.html) == asked
    assert ("which" in visitor.submit(q1="2").answers) == asked


def test_each_text_has_its_own_language_and_direction(db):
    visitor, pages = Visitor(published(SHUFFLED)).submit(), ""
    for _ in range(3):
        pages += visitor.html
        visitor.submit(q1="1")
    found = re.findall(r'<p class="text" lang="(\w*)" dir="(\w+)" translate="no"', pages)
    assert sorted(found) == [("", "auto"), ("ar", "rtl"), ("en", "ltr")]
    assert '<meta name="google" content="notranslate">' in pages
