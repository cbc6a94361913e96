import html
import re
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from django.core.exceptions import ValidationError
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st

from analysis.spec.design import Question
from surveys.questions import question_kinds
from tests.studies import published
from tests.visitors import Visitor

STUDY = """
    format: 1
    slug: numbers
    title: Numbers
    blocks:
      - key: only
        stages:
          - key: page
            questions:
              - {key: hours, kind: number, text: Hours?, hint: A day., minimum: 0.5, maximum: 24, step: 0.1}
              - {key: pets, kind: number, text: Pets?, required: false, minimum: 0, step: 1}
              - {key: cold, kind: number, text: Degrees?, required: false, minimum: -40, step: 1}
"""


def field(language="en", **limits):
    return question_kinds()["number"].field(Question("n", "n", "number", "?", [], **limits), language)


def refusal(typed, language="en", **limits):
    with translation.override(language), pytest.raises(ValidationError) as raised:
        field(language, **limits).clean(typed)
    return raised.value.messages[0]


@pytest.mark.parametrize(
    ("language", "typed", "number"),
    [
        ("es", "2,5", 2.5),
        ("es", "2.5", 2.5),
        ("es", "3,142", 3.142),
        ("es", "1.234,5", 1234.5),
        ("es", "1.234.567", 1234567),
        ("es-MX", "1,234.5", 1234.5),
        ("spa", "-0,500", -0.5),
        ("en", " 007 ", 7),
        ("en", ".5", 0.5),
        ("en", "3.142", 3.142),
        ("en", "−3", -3),
        ("en", "+3", 3),
        ("en", "1 500", 1500),
        ("fr", "1\u202f500,25", 1500.25),
        ("de-CH", "1’500.25", 1500.25),
        ("hi", "12,34,567", 1234567),
        ("ar", "٢٫٥", 2.5),
        ("ar", "\u061c-١٬٥٠٠", -1500),
        ("fa", "۳۴", 34),
        ("ja", "－１２．５", -12.5),
        ("qqq", "2.5", 2.5),
    ],
)
def test_a_number_is_read_as_the_studys_language_writes_it(language, typed, number):
    read = field(language).clean(typed)
    assert (read, type(read)) == (number, type(number))


@pytest.mark.parametrize(
    "typed",
    [
        "3-4",
        "2,5",
        "3 4",
        "1,50",
        "12,34,567",
        "1.2.3",
        "5²",
        "½",
        "1e3",
        "nan",
        "1_0",
        "5 h",
        "-",
        ".",
        "--1",
    ],
)
def test_what_is_not_one_english_number_is_asked_again(typed):
    assert refusal(typed).startswith("Please enter one number")


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("typed", ["1,500", "1.500"])
def test_what_can_be_read_two_ways_is_asked_again(language, typed):
    assert re.search(r" 1[.,]5 or? 1500\.", refusal(typed, language))


def test_the_limits_can_rule_out_the_foreign_reading_but_never_choose_it():
    assert field("en", step=1).clean("1,500") == 1500
    assert field("es", maximum=10).clean("1,500") == 1.5
    assert "1,5 o 1500" in refusal("1.500", "es", maximum=10)


@given(
    st.sampled_from(["en", "es", "fr", "de", "de-CH", "pt-BR", "hi", "ar", "he", "sv", "ru"]),
    st.decimals(-(10**9), 10**9, places=2) | st.decimals(-2000, 2000, places=3),
)
def test_a_number_that_cldr_writes_is_never_read_as_another(language, number):
    reader = field(language)
    assert reader.clean(reader.numerals.write(number)) == float(number)
    try:
        read = reader.clean(format_decimal(number, locale=language.replace("-", "_")))
    except ValidationError:
        assert number % 1 == 0 and 1000 <= abs(number) < 10**6
    else:
        assert Decimal(str(read)) == number


@pytest.mark.parametrize(
    ("typed", "language", "limits", "message"),
    [
        ("0.25", "en", {"minimum": 0.1, "step": 0.1}, "The nearest possible answers are 0.2 and 0.3."),
        ("0,25", "es", {"step": 0.1}, "Las respuestas posibles más cercanas son 0,2 y 0,3."),
        ("-3", "en", {"step": 5}, "The nearest possible answers are -5 and 0."),
        ("9.5", "en", {"maximum": 10, "step": 3}, "Please enter 9 or less."),
        ("2.5", "en", {"step": 1}, "Please enter one whole number, in digits."),
        ("0", "es", {"minimum": 0.5}, "Escriba 0,5 o más."),
        ("2000000", "en", {"maximum": 1e6}, "Please enter 1000000 or less."),
        ("9" * 16, "en", {}, "That number has too many digits."),
    ],
)
def test_an_error_says_what_would_do(typed, language, limits, message):
    assert refusal(typed, language, **limits) == message


def test_a_spanish_page_shows_the_limits_keeps_what_is_unclear_and_stores_a_comma_as_a_decimal(db):
    visitor = Visitor(published(STUDY, language="es")).submit()
    assert "A day." in visitor.html and "Entre 0,5 y 24. En pasos de 0,1." in visitor.html
    assert re.findall(r'inputmode="(\w+)"', visitor.html) == ["decimal", "numeric", "text"]
    page = html.unescape(visitor.submit(q1="2,5", q2="3-4").html)
    assert 'value="2,5"' in page and 'value="3-4"' in page and visitor.answers == {}
    assert visitor.submit(q1="2,5", q2="", q3="−4").answers == {"hours": 2.5, "cold": -4}


def test_a_phone_whose_number_pad_has_the_wrong_mark_gets_its_whole_keyboard(db):
    page = Visitor(published(STUDY)).submit().submit(q1="2,5").html
    assert 'value="2,5" inputmode="text"' in page
