"""Everything that is wrong with a file, gathered so that one refusal lists it."""

from collections import defaultdict

from analysis.errors import ChoiceNeeded, InputError, remedy
from analysis.wording import first_few

MOST_CAUSES = 200


class Faults:
    def __init__(self, file_name: str) -> None:
        self.file_name = file_name
        self._lines_by_cause: dict[str, list[int]] = defaultdict(list)
        self._only_choices = True

    def add(self, line: int, cause: str, needs_a_choice: bool = False) -> None:
        self._lines_by_cause[cause].append(line)
        self._only_choices &= needs_a_choice
        if len(self._lines_by_cause) > MOST_CAUSES:
            self.refuse_if_any()

    def refuse_if_any(self) -> None:
        problems = [
            f"line {lines[0]}: {cause}{_also(lines[1:])}." for cause, lines in self._lines_by_cause.items()
        ]
        if not problems:
            return
        heading = f"Nothing was imported from {self.file_name}:"
        if self._only_choices:
            raise ChoiceNeeded.listing(remedy(page="Some rows need a choice:", command=heading), problems)
        raise InputError.listing(heading, problems)


def _also(lines: list[int]) -> str:
    if not lines:
        return ""
    noun = "line" if len(lines) == 1 else "lines"
    return f" (also {noun} {first_few(lines, 3)})"
