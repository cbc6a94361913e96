from collections.abc import Sequence

MOST_PROBLEMS_SHOWN = 10


class InputError(Exception):
    """Bad input. The message is shown to the user as it is, so it names the cause and the place."""

    @classmethod
    def listing(cls, heading: str, problems: Sequence[str]) -> "InputError":
        """Return one error that lists the first few problems under a heading."""
        lines = [heading, *(f"  {problem}" for problem in problems[:MOST_PROBLEMS_SHOWN])]
        if len(problems) > MOST_PROBLEMS_SHOWN:
            lines.append(f"  ... and {len(problems) - MOST_PROBLEMS_SHOWN} more")
        return cls("\n".join(lines))
