"""Which of a table's columns fills which field, for every upload and for the commands' --map.

Names are compared as `fold` gives them, so letter case and the way words are joined do not count.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import NamedTuple

from analysis.errors import ChoiceNeeded, InputError, remedy
from analysis.tables import Table, fold
from analysis.wording import first_few, listed

# Each field's columns. An empty list says that no column fills the field, so none is guessed.
ColumnMap = dict[str, list[str]]


class TableField(NamedTuple):
    """Something that an importer reads from a column."""

    name: str
    help: str = ""
    label: str = ""
    # Other names of its column, best first.
    synonyms: Sequence[str] = ()
    # If given, the field takes every spare column whose name passes this test, and none by its own name.
    pattern: Callable[[str], object] | None = None
    required: bool = False
    repeatable: bool = False
    # Whether its column may be chosen for another field too.
    shares: bool = False
    # Whether the picker folds it away while it has no column.
    rare: bool = False


def _any_column(field: str, column: str) -> bool:
    return True


class Matching:
    """A table's columns, given out to fields. A field keeps the first columns that it gets.

    `set_aside` are columns that fill a field only when they are chosen for it.
    """

    def __init__(self, table: Table, fields: Iterable[TableField], set_aside: Collection[str] = ()) -> None:
        self.table = table
        self.fields = {field.name: field for field in fields}
        self.set_aside = set_aside
        self.columns: ColumnMap = {}
        self._taken: set[str] = set()
        self._found_by_name: list[str] = []
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for column in table.columns:
            self._spellings[fold(column)].append(column)

    def choose(self, chosen: ColumnMap) -> None:
        """Give fields the columns that the user names, in place of any that they have.

        A * in a column's name stands for any text. In a field's name too, it stands for the same text in
        both, and a choice without a * overrides it.
        """
        for name, wanted in chosen.items():
            if "*" in name:
                self.columns |= self._paired(name, wanted[0] if wanted else "")
        for name, wanted in chosen.items():
            if "*" not in name:
                field = field_named(name, self.fields.values())
                self.columns[field.name] = self._named(field, wanted)
        self._taken = {column for columns in self.columns.values() for column in columns}
        self._refuse_clashes()

    def match_names(self, suits: Callable[[str, str], bool] = _any_column) -> None:
        """Give each field the column of its own name, or else of a synonym, if `suits(field, column)`."""
        named = [field for field in self.fields.values() if not field.pattern]
        for field in named:
            self.offer_first(field.name, [field.name], suits)
        for field in named:
            self.offer_first(field.name, field.synonyms, suits)

    def match_patterns(self) -> None:
        for field in self.fields.values():
            if field.pattern:
                self.offer(field.name, list(filter(field.pattern, self.unused())))

    def offer(self, field: str, columns: list[str]) -> None:
        """Give the columns to the field, unless it is settled already."""
        if columns and field not in self.columns:
            self.columns[field] = columns
            self._taken.update(columns)

    def offer_first(self, field: str, names: Iterable[str], suits: Callable[[str, str], bool]) -> None:
        """Offer the field the first spare column that has one of the names and suits it."""
        if field in self.columns:
            return
        for name in names:
            spare = self._spare_spellings(name)
            if not spare:
                continue
            column = name if name in spare else spare[0]
            if suits(field, column):
                self.offer(field, [column])
                self._found_by_name.append(column)
                return

    def unused(self) -> list[str]:
        return list(filter(self._is_spare, self.table.columns))

    def missing(self) -> list[str]:
        """Return the required fields that have no column."""
        return [name for name, field in self.fields.items() if field.required and not self.columns.get(name)]

    def require(self, *also: str) -> None:
        """Refuse the table if a required field has no column, or one of the fields `also`."""
        absent = [*self.missing(), *(name for name in also if not self.columns.get(name))]
        if absent:
            names = listed([f"“{name}”" for name in absent], "or")
            hint = near_miss(absent[0], self.unused())
            advice = remedy(page="Pick the column that holds it below.", command=self.table.contents())
            raise ChoiceNeeded(f"{self.table.name} has no column {names}.{hint} {advice}")

    def refuse_twins(self, repeated: Collection[str] = ()) -> None:
        """Refuse a match by name that another column fits as well, or whose name is among `repeated`."""
        for column in self._found_by_name:
            if column in repeated or self._spare_spellings(column):
                raise InputError(f"{self.table.name} has two columns named “{column}”. Rename one.")

    def cells(self, field: str) -> list[str]:
        """Return the cells of the field's first column, or empty ones if it has none."""
        columns = self.columns.get(field)
        return self.table.column(columns[0]) if columns else [""] * len(self.table.rows)

    def left_out(self) -> list[str]:
        """Return a sentence on the unused columns, if any, and one for each that looks like a misspelling."""
        unused = self.unused()
        if not unused:
            return []
        lines = [f"These columns are not understood, and are left out: {first_few(unused, 50)}."]
        unfilled = [
            name for name, field in self.fields.items() if not (field.pattern or self.columns.get(name))
        ]
        for column in unused[:50]:
            if hint := near_miss(column, unfilled, cutoff=0.8):
                lines.append(f"“{column}” matches nothing.{hint}")
        return lines

    def _is_spare(self, column: str) -> bool:
        return column not in self._taken and column not in self.set_aside

    def _spare_spellings(self, name: str) -> list[str]:
        return list(filter(self._is_spare, self._spellings.get(fold(name), ())))

    def _find(self, name: str) -> str | None:
        spellings = self._spellings.get(fold(name), [])
        return name if name in spellings else next(iter(spellings), None)

    def _named(self, field: TableField, names: list[str]) -> list[str]:
        """Return the columns that the user's names for one field stand for."""
        columns: list[str] = []
        for name in names:
            if column := self._find(name):
                columns.append(column)
            elif alike := [each for each in self.table.columns if fnmatchcase(fold(each), fold(name))]:
                columns += alike
            else:
                hint = near_miss(name, self.table.columns)
                raise InputError(f"{self.table.name} has no column “{name}”.{hint} {self.table.contents()}")
        columns = list(dict.fromkeys(columns))
        if len(columns) > 1 and not field.repeatable:
            raise InputError(f"Only one column can be the {field.name}, but {listed(columns)} are.")
        return columns

    def _paired(self, field_pattern: str, column_pattern: str) -> ColumnMap:
        """Return the fields and columns that a choice such as t*_trust=Trust_* pairs."""
        before, after = map(re.escape, field_pattern.split("*", 1))
        matches = [re.fullmatch(f"{before}(.+){after}", name, re.IGNORECASE) for name in self.fields]
        if not any(matches):
            raise _unknown_field(field_pattern, list(self.fields))
        paired = {}
        for match in filter(None, matches):
            if column := self._find(column_pattern.replace("*", match[1])):
                paired[match[0]] = [column]
        if "*" not in column_pattern or not paired:
            raise InputError(
                f"{self.table.name} has no columns like “{column_pattern}” for “{field_pattern}”. "
                "Put a * in both."
            )
        return paired

    def _refuse_clashes(self) -> None:
        exclusive = {name: columns for name, columns in self.columns.items() if not self.fields[name].shares}
        uses = Counter(column for columns in exclusive.values() for column in columns)
        for column, count in uses.items():
            if count > 1:
                names = [name for name, columns in exclusive.items() if column in columns]
                raise InputError(f"The column “{column}” is chosen for both {names[0]} and {names[1]}.")


def match_columns(table: Table, fields: Iterable[TableField]) -> Matching:
    """Match by names and patterns alone, for an importer that makes no guesses of its own."""
    matching = Matching(table, fields)
    matching.match_names()
    matching.match_patterns()
    return matching


def expected_names(fields: Iterable[TableField]) -> list[str]:
    """Return the names by which `read_table` can recognise a header with these fields."""
    return [name for field in fields for name in (field.name, *field.synonyms)]


def split_pairs(options: Iterable[str], shape: str) -> list[tuple[str, str]]:
    """Return the two sides of each option such as a=b. `shape` names the sides in a refusal."""
    pairs = []
    for option in options:
        left, sign, right = option.partition("=")
        if not (sign and left.strip()):
            raise InputError(f"“{option}” is not of the form {shape}.")
        pairs.append((left.strip(), right.strip()))
    return pairs


def parse_choices(options: Iterable[str], fields: Collection[TableField]) -> ColumnMap:
    """Read FIELD=COLUMN options. A field may come several times, and FIELD= gives it no column."""
    chosen: ColumnMap = {}
    for name, column in split_pairs(options, "FIELD=COLUMN"):
        columns = chosen.setdefault(field_named(name, fields).name, [])
        if column:
            columns.append(column)
    return chosen


def field_named(name: str, fields: Collection[TableField]) -> TableField:
    exact = [field for field in fields if field.name == name]
    found = exact or [field for field in fields if fold(field.name) == fold(name)]
    if not found:
        raise _unknown_field(name, [field.name for field in fields])
    return found[0]


def _unknown_field(name: str, known: list[str]) -> InputError:
    return InputError(
        f"There is no field “{name}”.{near_miss(name, known)} The fields are: {first_few(known, 30)}."
    )


def near_miss(name: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    """Return “ Is it …?” with the known name that is closest, or nothing if none is close."""
    spellings = {fold(each)[:100]: each for each in known}
    close = get_close_matches(fold(name)[:100], spellings, 1, cutoff)
    if not close:
        return ""
    # By its letters alone, “trust_a” is no nearer to “a_trust” than to “d_trust”.
    words = sorted(fold(name).split("_"))
    same_words = [each for each in spellings if sorted(each.split("_")) == words]
    return f" Is it “{spellings[(same_words or close)[0]]}”?"
