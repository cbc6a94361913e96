"""What an import adds, and everything that it assumed or left out."""

from collections import Counter
from collections.abc import Iterator

from analysis.tables import fold
from analysis.wording import counted, first_few
from surveys.importing.mapping import DETAILS
from surveys.importing.responses import ResponseImport


def participants(count: int) -> str:
    return counted(count, "participant")


def summary(checked: ResponseImport) -> Iterator[str]:
    groups, statuses, origins = (_totals(checked, part) for part in range(3))
    if checked.new:
        yield f"Groups: {_counts(groups)}. Status: {_counts(statuses)}."
    if known := len(checked.sheet.table.rows) - len(checked.new):
        yield f"Already stored, and not added again: {participants(known)}."
    if origins["simulated"]:
        why = "Qualtrics generated them as a test" if checked.sheet.generated_lines else "the file says so"
        yield f"Kept apart as simulated, because {why}: {participants(origins['simulated'])}."
        yield "Exports and results show those only when asked for simulated participants (--simulated)."
    if repeats := [lines for lines in checked.lines_by_recruiter_id.values() if len(lines) > 1]:
        lines = first_few([" and ".join(map(str, each[:5])) for each in repeats])
        yield f"The same recruiter ID is on lines {lines}. Each row counts until you exclude it."
    if checked.sheet.previews:
        yield f"Qualtrics previews left out: {checked.sheet.previews:,}."
    if "status" not in checked.matched:
        yield "There is no status column, so whoever gave every required answer counts as complete."
    if absent := sorted(checked.reader.absent_versions):
        yield f"The study has no version {first_few(absent)}: those rows go to its current one."
    renamed = [(name, column) for name, column in checked.matched.items() if fold(name) != fold(column)]
    renamed.sort(key=lambda pair: pair[0] not in DETAILS)
    if renamed:
        yield f"Read from other columns: {first_few([f'{name} from {column}' for name, column in renamed])}."
    if checked.unused:
        yield f"Columns left out: {first_few(checked.unused, 50)}."
    if checked.lacking:
        yield f"The file has no column for: {first_few(checked.lacking)}."


def _totals(checked: ResponseImport, part: int) -> Counter[str]:
    totals: Counter[str] = Counter()
    for key, count in checked.counts.items():
        totals[key[part]] += count
    return +totals


def _counts(totals: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in sorted(totals.items()))
