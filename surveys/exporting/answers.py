"""answers.csv: one row for each filled cell of wide.csv, with how and when it was asked."""

from collections.abc import Callable, Iterator, Mapping

import msgspec

from analysis.spec.design import Page, Question, Value
from surveys.exporting.descriptions import described
from surveys.exporting.studydata import ExportTable, StudyData
from surveys.exporting.times import seconds_between, stamp
from surveys.exporting.visits import visits

COLUMNS = described(
    "participant item condition question value label shown_at submitted_at seconds page_position "
    "item_position option_order correct column block stage practice group version",
    seconds="The time spent on the page.",
)


class _ColumnFacts(msgspec.Struct, gc=False):
    """What the rows of one column need, worked out once."""

    name: str
    question: Question
    # A value's label is its own if it has one, and otherwise that of the column's option.
    labels: Mapping[Value, str]
    option_label: str
    # None where there is no key.
    is_right: Callable[[Value], bool] | None


def answers_table(data: StudyData) -> ExportTable:
    return list(COLUMNS), _rows(data)


def _rows(data: StudyData) -> Iterator[tuple[object, ...]]:
    pages = {number: [(page, _columns(page)) for page in d.pages] for number, d in data.designs.items()}
    for visit in visits(data):
        for count, response in enumerate(visit.responses, 1):
            page, columns = pages[visit.version][response.index]
            answers = msgspec.json.decode(response.answers)
            orders = msgspec.json.decode(response.option_orders) if response.option_orders else None
            places: tuple[object, object] = ("", "")
            if visit.order_is_known:
                places = (count, visit.slots[response.position].item_position or "")
            start, end = response.shown_at, response.submitted_at
            who = (visit.participant, page.item, page.condition)
            timing = (stamp(start), stamp(end), seconds_between(start, end), *places)
            context = (page.block, page.stage, int(page.practice), visit.group, visit.version)
            for column in columns:
                value = answers.get(column.name)
                if value is None:
                    continue
                question = column.question
                label = column.labels.get(value, column.option_label)
                order = str(orders[question.name]) if orders and question.name in orders else ""
                correct = int(column.is_right(value)) if column.is_right else ""
                yield *who, question.key, value, label, *timing, order, correct, column.name, *context


def _columns(page: Page) -> list[_ColumnFacts]:
    return [
        _ColumnFacts(
            name=column.name,
            question=question,
            labels={} if column.option else {option.code: option.label for option in question.options},
            option_label=column.option.label if column.option else "",
            is_right=column.is_right if column.has_key else None,
        )
        for question in page.questions
        for column in question.columns
    ]
