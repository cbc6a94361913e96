from collections.abc import Sequence

from surveys.models import Question


def coded_options(question: Question, labels: Sequence[str] = ()) -> list[tuple[int, str]]:
    """Return each option's code and label. `labels` are an item's own, if it has any."""
    holder = question.scale or question
    return with_codes(labels or holder.options, holder.codes)


def with_codes(labels: Sequence[str], codes: Sequence[int]) -> list[tuple[int, str]]:
    return list(zip(codes or range(1, len(labels) + 1), labels, strict=False))
