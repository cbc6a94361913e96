"""A bundle's tables, beside what people chose."""

import csv
import json
from collections import defaultdict

from tests.surveys.random_edits.history import compares


def check_tables(folder, history):
    answers, wide, codebook = (_read(folder / f"{name}.csv") for name in ("answers", "wide", "codebook"))
    names, wide = history.names(), {row["participant"]: row for row in wide}
    rows = {(row["participant"], row["item"], row["question"], row["label"]): row for row in answers}
    assert len(rows) == len(answers)
    # The options that each column, or each code in a column without labels beside it, has stood for.
    meanings = defaultdict(set)
    for person in history.people:
        own = wide[person.code]
        assert (own["group"], own["version"]) == (names[person.group], str(person.version.number))
        for place in person.chose:
            asked = person.asked[place]
            for option, value, right_values in _cells(asked, person.chose[place]):
                row = rows.pop((person.code, names[place.item], names[place.question], option.label))
                column = row["column"]
                assert (row["group"], row["condition"]) == (names[person.group], names[place.condition])
                assert row["value"] == own[column] == str(value)
                assert row["correct"] == (str(int(value in right_values)) if asked.right else "")
                entry = _entry(codebook, row)
                assert entry["wording"] == asked.text
                assert sorted(json.loads(entry["right"] or "[]")) == sorted(right_values)
                if asked.kind in ("multiple", "ranking"):
                    assert entry["option"] == option.label
                    meanings[column, place].add(option.id)
                    _check_column_follows(column, option, asked, history.newest(place))
                    continue
                labels = zip(json.loads(entry["codes"]), json.loads(entry["labels"]), strict=True)
                assert dict(labels) == {asked.code_of[each.id]: each.label for each in asked.options}
                if f"{column}.label" in own:
                    assert own[f"{column}.label"] == option.label
                else:
                    meanings[column, place, value].add(option.id)
    assert not rows
    assert not {cell: options for cell, options in meanings.items() if len(options) > 1}


def _read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _cells(asked, chosen):
    """Yield the option that each cell is labelled with, the cell's value, and its right values."""
    for option in asked.options:
        if asked.kind == "ranking":
            yield (
                option,
                chosen.index(option.id) + 1,
                [asked.right.index(option.id) + 1] if asked.right else [],
            )
        elif asked.kind == "multiple":
            yield option, int(option.id in chosen), [int(option.id in asked.right)] if asked.right else []
        elif option.id in chosen:
            yield option, asked.code_of[option.id], [asked.code_of[each] for each in asked.right]


def _entry(codebook, row):
    [entry] = [
        each
        for each in codebook
        if each["name"] == row["column"]
        and row["version"] in each["versions"].split()
        and row["condition"] in each["conditions"].split(" ")
    ]
    return entry


def _check_column_follows(column, option, asked, newest):
    if option.id in newest.ids and compares(asked, newest):
        assert column.endswith(f"_{newest.code_of[option.id]}".replace("-", "m"))
