"""A participant's order of pages, and how far along it each one is."""

from array import array
from collections.abc import Sequence

from analysis.spec.design import Page


class Route:
    def __init__(self, order: Sequence[int], pages: Sequence[Page]) -> None:
        self.order = array("I", order)
        # Each trial of a block has a stage once, so the pages of a stage count the block's items.
        stages: dict[tuple[str, str], int] = {}
        self._stages = array("I", (stages.setdefault((p.block, p.stage), len(stages)) for p in pages))
        self._item_counts = [0] * len(stages)
        self._item_numbers = array("I")
        for stage in self._stages:
            self._item_counts[stage] += 1
            self._item_numbers.append(self._item_counts[stage])

    def numbers(self, position: int) -> dict[str, int]:
        """Returns the values of a page's slots: how far the participant is in the study and in the block."""
        return {
            "position": position,
            "page_number": position + 1,
            "page_count": len(self.order),
            "item_number": self._item_numbers[position],
            "item_count": self._item_counts[self._stages[position]],
        }
