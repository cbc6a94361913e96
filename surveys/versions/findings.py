from dataclasses import dataclass

from django.db.models import Model


@dataclass(frozen=True)
class Finding:
    """Something the review found. An error stops publishing; a warning does not."""

    message: str
    # The row to edit to put it right.
    fix_in: Model
    is_error: bool = True


def warning(message: str, fix_in: Model) -> Finding:
    return Finding(message, fix_in, is_error=False)
