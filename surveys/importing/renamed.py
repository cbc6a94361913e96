"""An export has the names of its day, and a later version may have given one of them to something else."""

from collections.abc import Container, Mapping
from fnmatch import fnmatchcase

from analysis.errors import InputError
from analysis.spec.design import Design, all_columns
from analysis.spec.lineage.names import Renaming, renamings
from analysis.wording import first_few
from surveys.importing.mapping import ImportChoices


def refuse_if_names_moved(
    designs: Mapping[int, Design], versions: set[int], header: list[str], choices: ImportChoices
) -> None:
    """Refuse rows of these versions that may have been exported before a name moved, unless it is mapped.

    `designs` are as published. An export is no older than its rows, and its header may show more.
    """
    today = renamings(designs)
    for day in range(max(versions), max(designs)):
        then = renamings({number: design for number, design in designs.items() if number <= day})
        is_newer = _fits(header, today, versions) and not _fits(header, then, versions)
        if is_newer:
            continue
        columns: set[str] = set()
        groups: set[str] = set()
        for number in versions:
            old, new = then[number], today[number]
            for group, name_then in old.groups.items():
                columns |= _with_other_meanings(old.stored_columns(group), new.stored_columns(group))
                if name_then != new.groups[group] and name_then in new.groups.values():
                    groups.add(name_then)
        columns = {name for name in columns.intersection(header) if not _is_mapped(name, choices)}
        if moved := sorted(columns | (groups - choices.groups.keys())):
            raise InputError(
                f"Nothing was imported, because the file may have been exported before version {day + 1}, "
                f"when these names stood for something else: {first_few(moved, 10)}. Say what each is called "
                "today (--map FIELD=COLUMN, --map-group GROUP=VALUE), even if that is the same."
            )


def _is_mapped(column: str, choices: ImportChoices) -> bool:
    return any(fnmatchcase(column, pattern) for pattern in choices.columns.values())


def _fits(header: list[str], names: Mapping[int, Renaming], versions: Container[int]) -> bool:
    """Whether the header has these versions' columns, under these names and in an export's order."""
    columns = all_columns([renaming.design for number, renaming in names.items() if number in versions])
    return [name for name in header if name in columns] == list(columns)


def _with_other_meanings(then: Mapping[str, str], today: Mapping[str, str]) -> set[str]:
    return {name for name, stored in then.items() if today.get(name, stored) != stored}
