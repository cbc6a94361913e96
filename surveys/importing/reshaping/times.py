"""A row's position and times."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from analysis.tables import is_missing
from surveys.importing.details import read_seconds
from surveys.importing.files.sheet import Sheet
from surveys.questions.cells import quoted
from surveys.records.storing import Timing

TIME_FIELDS = ("position", "seconds", "milliseconds", "shown_at", "submitted_at")


class RowTimes(NamedTuple):
    position: float | None
    shown_at: datetime | None
    submitted_at: datetime | None
    seconds: float | None

    @property
    def has_time(self) -> bool:
        return bool(self.shown_at or self.submitted_at or self.seconds is not None)


class TimeReader:
    def __init__(self, sheet: Sheet, details: Mapping[str, str]) -> None:
        self.columns = {name: details.get(name, "") for name in TIME_FIELDS}
        self.numbers = {
            name: cache(sheet.table.number_reader(column, sheet.cells(column) if column else ()))
            for name in ("position", "seconds", "milliseconds")
            for column in [self.columns[name]]
        }

    def read(self, cells: Mapping[str, str]) -> RowTimes:
        """Raise ValueError for a cell that cannot be read."""
        given = {
            name: cell
            for name, column in self.columns.items()
            if not is_missing(cell := cells.get(column, ""))
        }
        seconds = read_seconds(given.get("seconds"), self.numbers["seconds"])
        if seconds is None and "milliseconds" in given:
            seconds = (read_seconds(given["milliseconds"], self.numbers["milliseconds"]) or 0) / 1000
        try:
            position = self.numbers["position"](given["position"]) if "position" in given else None
        except ValueError as cause:
            raise ValueError(f"in the position, {cause}") from None
        return RowTimes(position, _moment(given.get("shown_at")), _moment(given.get("submitted_at")), seconds)


def _moment(cell: str | None) -> datetime | None:
    if cell is None:
        return None
    try:
        moment = datetime.fromisoformat(cell.strip())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ValueError(f"{quoted(cell)} is not a time such as 2026-03-02T10:04:11Z") from None


def joined(timing: Timing, row: RowTimes, is_same_screen: bool) -> Timing:
    """Add a row's times. The answers on one screen share its time, and other rows each take their own."""
    seconds = [each for each in (timing.seconds, row.seconds) if each is not None]
    return Timing(
        timing.pages,
        min(filter(None, (timing.shown_at, row.shown_at)), default=None),
        max(filter(None, (timing.submitted_at, row.submitted_at)), default=None),
        round(max(seconds) if is_same_screen else sum(seconds), 3) if seconds else None,
    )
