import json

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings

from surveys.events import Event
from surveys.tasks.correction.errors import errors_in, paired, paired_causes
from surveys.tasks.correction.events import working_seconds
from surveys.tasks.correction.operations import Add, Delete, Edit, Move, Sentence
from surveys.tasks.correction.submission import replayed
from tests.surveys.tasks.correction.lists import CAUSES, corrections


def replay(translation, operations, words, alignment):
    sent = {"translation": 0, "operations": operations, "words": words, "alignment": alignment}
    return replayed([translation], CAUSES, json.dumps(sent))[1]


@settings(max_examples=300)
@given(corrections())
def test_a_random_list_is_accepted_with_its_own_result_and_no_other(correction):
    translation, operations, words, alignment = correction
    sentence = replay(*correction)
    assert (sentence.words, [list(link) for link in sentence.alignment]) == (words, alignment)
    other = alignment[1:] if alignment else [[0, 0]]
    for wrong in (([*words, "a"], alignment), (["z", *words[1:]], alignment), (words, other)):
        with pytest.raises(ValidationError):
            replay(translation, operations, *wrong)


@settings(max_examples=300)
@given(corrections())
def test_a_correction_finds_errors_just_when_it_changes_words_and_agrees_with_itself(correction):
    errors = errors_in(replay(*correction))
    assert bool(errors) == (correction[2] != correction[0]["words"])
    assert paired(errors, errors) == [(error, error) for error in errors]


@pytest.mark.parametrize(
    ("operation", "words"),
    [
        ({"do": "edit", "word": 0, "text": "x"}, ["x"]),
        ({"do": "edit", "word": 0, "text": "x", "causes": ["Bad luck"]}, ["x"]),
        ({"do": "edit", "word": 0, "text": "x", "causes": ["Tense", "Tense"]}, ["x"]),
        ({"do": "edit", "word": -1, "text": "x", "causes": ["Tense"]}, ["x"]),
        ({"do": "add", "at": 1, "text": "x y"}, ["a", "x y"]),
        ({"do": "add", "at": 1, "text": "\0"}, ["a", "\0"]),
        ({"do": "add", "at": 2, "text": "x"}, ["a", "x"]),
        ({"do": "delete", "word": 0}, []),
        ({"do": "move", "word": 0, "to": 1}, ["a"]),
        ({"do": "unalign", "source": 1, "word": 0}, ["a"]),
        ({"do": "shout"}, ["a"]),
    ],
)
def test_an_operation_that_the_editor_cannot_make_is_refused(operation, words):
    with pytest.raises(ValidationError):
        replay({"source": ["s"], "words": ["a"], "links": []}, [operation], words, [])


def errors(*operations):
    return errors_in(Sentence(0, ["la", "roja", "casa", "de", "de", "Ana"], (), operations))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([Move(1, 2)], [Move(2, 1)]),
        ([Move(1, 2)], [Delete(1), Add(2, "roja")]),
        ([Move(0, 2)], [Move(0, 1), Move(0, 2)]),
        ([Edit(1, "rosa", ("Tense",))], [Delete(1), Add(1, "gran")]),
        ([Edit(1, "rosa", ("Tense",))], [Delete(1)]),
        ([Delete(3)], [Delete(4)]),
        ([Add(5, "la")], [Add(5, "tía"), Add(5, "mi"), Edit(0, "el", ("Tense",)), Edit(0, "la")]),
    ],
)
def test_different_ways_to_mend_one_place_find_the_same_error(one, other):
    ((expected, found),) = paired(errors(*one), errors(*other))
    assert expected and found


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([Move(1, 2)], [Move(0, 1)]),
        ([Move(1, 2)], [Delete(1)]),
        ([Add(1, "x")], [Add(2, "x")]),
        ([Delete(0)], [Add(0, "x")]),
    ],
)
def test_changes_at_different_places_are_different_errors(one, other):
    assert [all(pair) for pair in paired(errors(*one), errors(*other))] == [False, False]


def mended(text, *operations):
    sentence = Sentence(0, text.split(), (), operations)
    return sentence.words, errors_in(sentence)


@pytest.mark.parametrize(
    ("text", "gold", "other"),
    [
        ("cierra en tres", [Edit(1, "a"), Add(2, "las")], [Delete(1), Add(1, "a"), Add(2, "las")]),
        ("cierra en tres", [Edit(1, "a"), Add(2, "las")], [Edit(1, "las"), Add(1, "a")]),
        ("él dio me pan", [Move(2, 1)], [Edit(1, "me"), Edit(2, "dio")]),
        ("una rojo bici", [Move(1, 2), Edit(1, "roja")], [Edit(1, "bici"), Edit(2, "roja")]),
        ("llamó su madre", [Add(1, "a")], [Edit(1, "a"), Edit(2, "su"), Add(3, "madre")]),
        ("vi de la casa", [Delete(1)], [Edit(1, "la"), Delete(2)]),
        ("en la lonja", [Edit(1, "el"), Edit(2, "bar")], [Delete(1), Delete(2), Add(1, "el"), Add(2, "bar")]),
    ],
)
def test_reaching_the_gold_standards_sentence_another_way_finds_just_its_errors(text, gold, other):
    (wanted, expected), (words, found) = mended(text, *gold), mended(text, *other)
    assert words == wanted and [all(pair) for pair in paired(found, expected)] == [True] * len(gold)


def retyped(original, words):
    """The longest way round: type the whole sentence anew, and delete the old one."""
    return [*(Add(at, word) for at, word in enumerate(words)), *map(Delete, range(len(original)))]


def tally(original, gold, operations):
    """How many errors were rightly found, found in all, and expected."""
    standard = Sentence(0, original, (), gold)
    found, expected = errors_in(Sentence(0, original, (), operations), standard), errors_in(standard)
    return sum(map(all, paired(found, expected))), len(found), len(expected)


def test_deleting_and_adding_finds_the_errors_that_editing_and_moving_does():
    original = ["Ella", "vio", "la", "blanco", "casa", "."]
    gold = [Edit(1, "ve"), Edit(3, "blanca"), Move(3, 4)]
    adjective = [Delete(3), Add(4, "blanca")]
    assert tally(original, gold, [Delete(1), Add(1, "ve"), *adjective]) == (3, 3, 3)
    assert tally(original, gold, adjective) == (2, 2, 3)
    assert tally(original, gold, [*adjective, Edit(0, "Él")]) == (2, 3, 3)
    assert tally(original, gold, [Edit(0, "Él")]) == (0, 1, 3)


def test_a_needless_word_earns_nothing_by_reading_like_one_that_is_right():
    original = ["dijo", "que", "es", "más", "probable", "que", "llueva"]
    assert tally(original, [Edit(1, "si")], [Add(2, "que")]) == (0, 1, 1)


@settings(max_examples=300)
@given(corrections())
def test_retyping_the_gold_sentence_finds_all_its_errors_and_no_other(correction):
    gold = replay(*correction)
    count = len(errors_in(gold))
    found = errors_in(Sentence(0, gold.original, (), retyped(gold.original, gold.words)), gold)
    assert [all(pair) for pair in paired(found, errors_in(gold))] == [True] * count


def test_two_articles_that_trade_forms_are_two_wrong_words():
    _, found = mended("el casa y la perro", Edit(0, "la"), Edit(3, "el"))
    assert [error.kind for error in found] == ["wrong", "wrong"]


def test_a_capital_letter_is_an_error_unless_the_first_word_is_another():
    assert len(mended("Lo está lloviendo", Delete(0), Edit(1, "Está"))[1]) == 1
    assert len(mended("Llamó ayer", Add(0, "Ella"), Edit(0, "llamó"))[1]) == 1
    assert len(mended("está lloviendo", Edit(0, "Está"))[1]) == 1


def test_causes_that_agree_pair_up_first():
    expected = errors(Edit(0, "x", ("A", "B", "C")), Edit(1, "x", ("A",)))
    found = errors(Edit(0, "y", ("D", "B")), Edit(2, "y", ("E",)))
    assert paired_causes(paired(found, expected)) == [("B", "B"), ("A", "D"), ("C", ""), ("A", ""), ("", "E")]


def test_time_away_does_not_count_and_a_long_pause_counts_for_five_minutes():
    times = [(2, "opened"), (12, "chose"), (9000, "opened"), (9020, "changed"), (12000, "sent")]
    assert working_seconds([Event(1000 * second, kind, {}) for second, kind in times]) == 10 + 20 + 300
