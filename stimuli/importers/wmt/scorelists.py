"""mt-metrics-eval's .seg.score files: a system and a score on each line, in a block for each system."""

from collections import Counter, defaultdict

from analysis.errors import InputError
from analysis.tables import File, fold, is_missing, parse_number
from analysis.tables.text import Text
from stimuli.importers.pending import FileLine, PendingImport, PendingRow
from stimuli.importers.systems import KnownSystems, no_output_note
from stimuli.importers.tables.ratings import ANONYMOUS, add_ratings
from stimuli.importers.testsets import TestSet
from stimuli.importers.wmt.layout import PAIR

# The field that each kind of human score fills. Any other kind is kept under its name, as a metric is.
HUMAN_FIELDS = {
    **dict.fromkeys(("esa", "da", "da_sqm", "wmt_appraise", "wmt_raw"), "adequacy"),
    **dict.fromkeys(("wmt_appraise_z", "wmt_z"), "adequacy_z"),
}
Scores = list[tuple[int, float | None]]


def import_score_list(
    pending: PendingImport, file: File, text: Text, test_set: TestSet, filled: set[str]
) -> None:
    """`filled` has the fields that the pair's other files fill, and gains this file's."""
    base = file.plain_name.rpartition("/")[2].removesuffix(".seg.score")
    first, _, rest = base.partition(".")
    name = fold(rest if rest and PAIR.fullmatch(first) else base)
    field = HUMAN_FIELDS.get(name, "")
    if field in filled:
        field = ""
    filled.add(field)
    test_set.require_one_pair(file.name)
    keys = list(test_set.lines().values())
    blocks = _blocks(pending, file.name, text, len(keys))
    for index, key in enumerate(keys):
        passage = pending.find(key)
        for system, scores in blocks.items():
            line, score = scores[index]
            if score is not None and system in passage.translations:
                _give(pending, passage, system, (file.name, line), field or name, score)
        pending.put(passage)
    pending.notes.append(f"{file.name}: {field or name}.")
    pending.check()


def _blocks(pending: PendingImport, name: str, text: Text, size: int) -> dict[str, Scores]:
    """Return the lines and scores of each system that the collection has."""
    written: dict[str, Scores] = defaultdict(list)
    for number, line in enumerate(text.lines(), 1):
        if not line.strip():
            continue
        try:
            system, score = line.rsplit(maxsplit=1)
            written[system.strip()].append(
                (number, None if is_missing(score) else parse_number(score, "point"))
            )
        except ValueError as error:
            raise InputError(
                f"{name}, line {number}: expected a system, and then a score or None."
            ) from error
    known = KnownSystems(pending.systems)
    blocks, skipped = {}, Counter[str]()
    for system, scores in written.items():
        if len(scores) != size:
            raise InputError(
                f"{name}, line {scores[0][0]}: “{system}” has {len(scores):,} scores "
                f"and the collection has {size:,} segments for them."
            )
        try:
            found = known.named(system)
        except ValueError as error:
            raise InputError(f"{name}, line {scores[0][0]}: {error}.") from error
        if found:
            blocks[found] = scores
        else:
            skipped[system] = len(scores)
    if not blocks:
        raise InputError(f"{name} has no scores of any system in the collection.")
    if skipped:
        pending.notes.append(no_output_note(name, skipped))
    return blocks


def _give(
    pending: PendingImport, passage: PendingRow, system: str, place: FileLine, name: str, score: float
) -> None:
    translation = pending.translation(passage, system, place)
    if name in HUMAN_FIELDS.values():
        pending.give(translation, place, **{name: score})
    elif name == "mqm":
        # The file has penalties as negative scores, so that more is better.
        add_ratings(translation, "mqm", {f"{ANONYMOUS}1": abs(score)})
    else:
        pending.give(translation, place, scores={name: score}, score_settings={name: f"from {place[0]}"})
