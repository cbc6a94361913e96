from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Self

MOST_PROBLEMS_SHOWN = 10
_on_a_page = ContextVar("on_a_page", default=False)


class InputError(Exception):
    """Bad input. The message is shown to the user as it is, so it names the cause and the place."""

    @classmethod
    def listing(cls, heading: str, problems: Sequence[str]) -> Self:
        """Return one error that lists the first few problems under a heading."""
        lines = [heading, *(f"  {problem}" for problem in problems[:MOST_PROBLEMS_SHOWN])]
        if len(problems) > MOST_PROBLEMS_SHOWN:
            lines.append(f"  ... and {len(problems) - MOST_PROBLEMS_SHOWN} more")
        return cls("\n".join(lines))


class ChoiceNeeded(InputError):
    """Nothing is wrong with the input, but the user has more to say about it. A page shows it as a to-do."""


def remedy(*, page: str, command: str) -> str:
    """Return the advice that suits whoever will read the message: on an admin page, or at a terminal."""
    return page if _on_a_page.get() else command


@contextmanager
def writing_for_a_page() -> Iterator[None]:
    token = _on_a_page.set(True)
    try:
        yield
    finally:
        _on_a_page.reset(token)
