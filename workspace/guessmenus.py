"""An upload's guesses as menus. One that is left alone sends nothing, so it follows the guess."""

from typing import NamedTuple
from urllib.parse import quote, unquote

from django import forms
from django.http import QueryDict

from analysis.tables.guesses import Guess, Reading, Topic

PREFIX = "guess"
# With more files than this, those whose guesses are sure are folded away.
MOST_FILES_UNFOLDED = 2


class GuessSection(NamedTuple):
    file: str
    summary: str
    menus: forms.Form
    unfolded: bool


def posted_reading(posted: QueryDict) -> Reading:
    choices = {}
    for name, value in posted.dict().items():
        prefix, *topic = name.split(":")
        if prefix == PREFIX and len(topic) == len(Topic._fields) and value:
            choices[Topic(*map(unquote, topic))] = str(value)
    return Reading(choices)


def guess_sections(reading: Reading) -> list[GuessSection]:
    files = reading.by_file()
    sections = []
    for file, guesses in files.items():
        menus = forms.Form()
        for guess in guesses:
            menus.fields[":".join([PREFIX, *map(quote, guess.topic)])] = _menu(guess)
        unfolded = len(files) <= MOST_FILES_UNFOLDED or any(each.doubtful or each.chosen for each in guesses)
        sections.append(GuessSection(file, ". ".join(map(str, guesses)), menus, unfolded))
    return sections


def _menu(guess: Guess) -> forms.Field:
    options = {value: label[:1].upper() + label[1:] for value, label in guess.options.items()}
    if guess.options.keys() == set(guess.options.values()):
        options = dict(guess.options)  # Names from the file keep their spelling.
    first = f"{options.get(guess.guessed, guess.guessed)} (guessed)" if guess.guessed else "Choose"
    return forms.ChoiceField(
        label=guess.label,
        choices=[("", first), *options.items()],
        initial=guess.chosen,
        help_text=guess.evidence,
        required=False,
    )
