"""answers.csv: one row for each filled cell of wide.csv, with how and when it was asked."""

from collections.abc import Iterator
from typing import Any

import msgspec

from analysis.spec.design import Page
from surveys.exporting.descriptions import described
from surveys.exporting.studydata import ExportTable, StudyData
from surveys.exporting.times import seconds_between, stamp
from surveys.exporting.visits import visits

COLUMNS = described(
    "participant item condition question value label shown_at submitted_at seconds page_position "
    "item_position option_order correct column block stage practice group version",
    seconds="The time spent on the page.",
)


def answers_table(data: StudyData) -> ExportTable:
    return list(COLUMNS), _rows(data)


def _rows(data: StudyData) -> Iterator[tuple[Any, ...]]:
    pages = {number: [(page, _columns(page)) for page in d.pages] for number, d in data.designs.items()}
    decode = msgspec.json.decode
    for code, group, version, order_is_known, slots, responses in visits(data):
        for count, (_, position, index, stored, shuffles, start, end, *_) in enumerate(responses, 1):
            page, columns = pages[version][index]
            answers, orders = decode(stored), (decode(shuffles) or {}) if shuffles else {}
            places = (count, slots[position].item_position or "") if order_is_known else ("", "")
            timing = (stamp(start), stamp(end), seconds_between(start, end), *places)
            context = (page.block, page.stage, int(page.practice), group, version)
            for name, question, labels, label, is_right in columns:
                if (value := answers.get(name)) is not None:
                    order = str(orders[question.name]) if question.name in orders else ""
                    correct = int(is_right(value)) if is_right else ""
                    answer = (code, page.item, page.condition, question.key, value, labels.get(value, label))
                    yield *answer, *timing, order, correct, name, *context


def _columns(page: Page) -> list[tuple[Any, ...]]:
    return [
        (
            column.name,
            question,
            {} if column.option else {option.code: option.label for option in question.options},
            column.option.label if column.option else "",
            column.is_right if column.has_key else None,
        )
        for question in page.questions
        for column in question.columns
    ]
