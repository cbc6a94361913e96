"""What was guessed in reading an import's files, and what the user chose instead.

Code that must guess calls `settle` on its file or table. The upload page and the commands show the rest.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from analysis.errors import ChoiceNeeded, remedy
from analysis.wording import first_few


class Setting(NamedTuple):
    """Something about a file that may have to be guessed. It is a menu in admin, and --name in a command."""

    name: str
    label: str
    # Each value with its label, unless they depend on the file.
    options: Mapping[str, str] = {}

    @property
    def option(self) -> str:
        return f"--{self.name.replace('_', '-')}"


class Topic(NamedTuple):
    """What a guess or a choice is about. In a choice, an empty file or column stands for all of them."""

    name: str
    file: str = ""
    column: str = ""


@dataclass
class Guess:
    setting: Setting
    topic: Topic
    options: Mapping[str, str]
    # Empty if the file gives no hint, and the user must choose.
    guessed: str
    chosen: str = ""
    # Words or cells that depend on it, as they are now read.
    evidence: str = ""
    # Whether the file left room for doubt. Such a guess is never folded away.
    doubtful: bool = False

    @property
    def value(self) -> str:
        return self.chosen or self.guessed

    @property
    def label(self) -> str:
        return f"{self.setting.label} ({self.topic.column})" if self.topic.column else self.setting.label

    def __str__(self) -> str:
        return f"{self.label}: {self.options.get(self.value, 'not known')}"


class Sample(NamedTuple):
    """A table's first rows as they were read, to show while there is no preview."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass
class Reading:
    """The choices and guesses for all the files of one import."""

    choices: Mapping[Topic, str] = field(default_factory=dict)
    guesses: dict[Topic, Guess] = field(default_factory=dict)
    samples: dict[str, Sample] = field(default_factory=dict)

    def choice(self, topic: Topic) -> str:
        """Return the narrowest choice that covers the topic, if there is any."""
        name, file, column = topic
        covering = [topic, Topic(name, "", column), Topic(name, file), Topic(name)]
        return next((self.choices[each] for each in covering if each in self.choices), "")

    def by_file(self) -> dict[str, list[Guess]]:
        files: dict[str, list[Guess]] = {}
        for guess in self.guesses.values():
            files.setdefault(guess.topic.file, []).append(guess)
        return files

    def doubts(self) -> list[Guess]:
        return [guess for guess in self.guesses.values() if guess.doubtful and not guess.chosen]

    def lines(self) -> Iterator[str]:
        """Yield what a command prints: a line for each file, and one for each guess that is in doubt."""
        for file, guesses in self.by_file().items():
            yield f"How {file} was read. {'. '.join(map(str, guesses))}."
        for guess in self.doubts():
            advice = f"If that is wrong, use {guess.setting.option}."
            yield " ".join(
                filter(None, [f"Guessed for {guess.topic.file}. {guess}.", guess.evidence, advice])
            )


class Guessing:
    """A file or a table, about which guesses are made."""

    name: str
    reading: Reading

    def settle(
        self,
        setting: Setting,
        guessed: str,
        *,
        options: Mapping[str, str] | None = None,
        column: str = "",
        evidence: str = "",
        doubtful: bool = False,
    ) -> Guess:
        """Note a guess, and return it. Its `value` is the user's choice, or else `guessed`.

        Evidence that depends on the value can be set on the guess afterwards. With nothing guessed and
        nothing chosen, this raises ChoiceNeeded.
        """
        topic = Topic(setting.name, self.name, column)
        options = setting.options if options is None else options
        guess = Guess(setting, topic, options, guessed, evidence=evidence, doubtful=doubtful or not guessed)
        self.reading.guesses[topic] = guess
        chosen = self.reading.choice(topic)
        if chosen in options:
            guess.chosen = chosen
        elif chosen:
            raise _choose(guess, f"{self.name}: “{chosen}” is not among the choices for “{guess.label}”.")
        elif not guessed:
            raise _choose(guess, f"{self.name}: “{guess.label}” cannot be told from the file. {evidence}")
        return guess


def _choose(guess: Guess, cause: str) -> ChoiceNeeded:
    advice = remedy(
        page="Choose it below.",
        command=f"Give {guess.setting.option} one of: {first_few(list(guess.options), 20)}.",
    )
    return ChoiceNeeded(f"{cause.strip()} {advice}")
