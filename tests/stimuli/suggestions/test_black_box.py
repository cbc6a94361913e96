import csv
import gzip
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import InputError
from stimuli.suggestions.building import MOST_PAIRS, build_tables
from stimuli.suggestions.table import SuggestionLookup
from stimuli.suggestions.typist import after_first_letter, black_box, glass_box, type_out
from tests.stimuli.suggestions.helpers import TOY, table_from

SOURCE, REFERENCE = TOY[7]
OTHERS = TOY[:7] + TOY[8:]


@pytest.fixture(scope="module")
def toy_table():
    return table_from(OTHERS, SOURCE)


def shown(table, typed, most=4, accepted=False):
    return ["".join(pieces) for pieces in SuggestionLookup(table).suggest(typed, most, accepted)]


def as_file(bank, name, pairs):
    with (bank.folder / name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("source", "reference"), *pairs])
    return bank.folder / name


def ksr_printed(output):
    return float(re.fullmatch(r"KSR (\d\.\d{3})", output.splitlines()[-1])[1])


def test_the_typist_pays_one_keystroke_for_a_character_or_the_longest_start_that_fits():
    offers = {"e": [["ste", " estudio", " está"], ["ste"]], "este estudio e": [["studio"], ["s", " amplio"]]}
    effort = type_out("este estudio es amplio", lambda typed, accepted: offers.get(typed, []))
    # e, “ste estudio”, a space, e, “s amplio”.
    assert (effort.keystrokes, effort.characters, effort.words_shown, effort.offers) == (5, 22, 7, 2)


def test_a_completion_is_asked_for_only_when_the_typing_leaves_it():
    asked, answers = [], {"": "he goes home", "he ": "never", "he d": "oes not go home"}
    effort = type_out("he does not go home", glass_box(lambda typed: asked.append(typed) or answers[typed]))
    assert (asked, effort.keystrokes) == (["", "he d"], 4)


def test_a_memory_teaches_words_and_their_order_for_a_sentence_that_it_lacks(toy_table):
    assert (SOURCE, REFERENCE) == ("Ana sees the old chair.", "Ana ve la silla vieja.")
    assert shown(toy_table, "")[0] == "Ana ve la silla vieja"
    assert shown(toy_table, "Ana ve la s")[0].startswith("illa vieja.")
    assert shown(toy_table, "Ana ve la", accepted=True)[0].startswith(" silla")


def test_a_glossary_alone_gives_its_terms():
    glossary = [("heart attack", "infarto de miocardio"), ("nurse", "enfermera"), ("ward", "sala")]
    table = table_from(glossary, "The nurse treated a heart attack.")
    assert shown(table, "La enfermera trató un in")[0] == "farto de miocardio"
    assert shown(table, "La E")[0] == "nfermera"


def test_without_a_parallel_text_the_nearest_place_comes_first(apertium):
    (table,) = build_tables(["The house has a kitchen and a bed."], [apertium], [])
    assert shown(table, "La c", 1)[0].startswith("asa tiene")
    assert shown(table, "La casa tiene una c", 1)[0].startswith("ocina y")
    assert shown(table, "La casa tiene una cocina y una c", 1)[0].startswith("ama")


@given(st.text("AnalvesijLu .,¿\n😀猫", max_size=20), st.integers(0, 5))
def test_suggestions_are_few_and_distinct_and_never_cost_the_typist_a_keystroke(toy_table, text, most):
    found = shown(toy_table, text, most)
    assert len(set(found)) == len(found) <= most and all(found)
    assert type_out(text, black_box(toy_table, most)).keystrokes <= len(text)


def test_the_command_learns_nothing_from_the_references_that_it_types(bank, apertium):
    file = as_file(bank, "typed.csv", [("The house is red.", "Zzz qqq zzz qqq zzz qqq")] * 30)
    assert bank.run("simulate_typing", file, "--engine", "apertium:eng-spa").endswith("KSR 1.000\n")


def test_the_command_counts_as_the_lookup_does(bank, toy_table):
    files = as_file(bank, "typed.csv", [TOY[7]]), as_file(bank, "memory.csv", OTHERS)
    output = bank.run("simulate_typing", files[0], "--memory", files[1], "--suggestions", 1)
    # “Ana ve la silla vieja”, then the full stop.
    assert "keystrokes 2\nWords shown " in output and ksr_printed(output) == round(2 / 22, 3)
    # A, “na ve la silla vieja”, then the full stop.
    stricter = bank.run("simulate_typing", files[0], "--memory", files[1], "--after-first-letter")
    assert "keystrokes 3\n" in stricter


def test_the_stricter_typist_pays_for_the_space_and_the_first_letter():
    offers = {"": [["un"]], "u": [["n"]], "un": [[" gato"]], "un ": [["gato"]], "un g": [["ato"]]}

    def suggest(typed, accepted):
        return offers.get(typed, [])

    assert type_out("un gato", suggest).keystrokes == 2
    assert type_out("un gato", after_first_letter(suggest)).keystrokes == 5


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("source,target\na,b", ["--engine=apertium:eng-spa"], "no column “reference”"),
        ("source,reference\na,", ["--engine=apertium:eng-spa"], "no row with both"),
        ("source,reference\na,b", [], "need an engine, or a memory"),
        ("source,reference\na,b", ["--engine=apertium:eng-spa; ls"], "is not an engine"),
        ("source,reference\na,b", ["--engine=apertium:eng-xyz"], "eng-xyz is not installed"),
        ("source,reference\na,b", ["--suggestions=-1"], "cannot be negative"),
        ("source,reference\na,b", ["--engine=apertium:eng-spa", "--glass-box"], "takes one engine"),
        (f"source,reference\n{'a ' * 301},b", ["--engine=apertium:eng-spa"], "over 300 words"),
    ],
    ids=range(8),
)
def test_bad_input_is_named(bank, text, arguments, message):
    with pytest.raises(InputError, match=message):
        bank.run("simulate_typing", bank.file("t.csv", text), *arguments)


def test_an_oversized_memory_is_refused():
    with pytest.raises(InputError, match="20,000 pairs"):
        build_tables(["a"], [], [("a", "b")] * (MOST_PAIRS + 1))


def test_a_memory_of_tico19_beats_the_target_on_sentences_outside_it(bank, apertium, real_data):
    with gzip.open(real_data / "en-es/tico19.csv.gz", "rt", encoding="utf-8") as file:
        pairs = list(dict(list(csv.reader(file))[1:]).items())
    random.Random(1).shuffle(pairs)
    typed, memory = as_file(bank, "typed.csv", pairs[:40]), as_file(bank, "memory.csv", pairs[200:])
    output = bank.run(
        "simulate_typing", typed, "--engine=apertium:eng-spa", "--memory", memory, "--suggestions=4"
    )
    assert ksr_printed(output) <= 0.40
