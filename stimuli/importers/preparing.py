"""From the files of one import to what it would add, checked."""

from collections import defaultdict
from collections.abc import Sequence

from analysis.errors import InputError
from analysis.tables import File, Table
from analysis.wording import counted, first_few
from stimuli.importers.inputs import Input, Inputs
from stimuli.importers.languages import language_pair
from stimuli.importers.lines.aligned import import_aligned
from stimuli.importers.lines.parallel import import_parallel
from stimuli.importers.lines.segments import Segments
from stimuli.importers.pending import PendingImport, tidy
from stimuli.importers.systems import spellings, system_of
from stimuli.importers.tables.exported import ExportImport
from stimuli.importers.tables.fields import TEXTS
from stimuli.importers.tables.rows import TableImport
from stimuli.importers.tags import LINE_FIELDS
from stimuli.importers.testsets import NO_PAIR, Pair, TestSet, entries_of, pair_name, pairs_agree
from stimuli.importers.wmt.appraise_import import AppraiseImport
from stimuli.importers.wmt.scorelists import import_score_list
from stimuli.importers.wmt.xml_import import XmlImport
from stimuli.models import Collection
from workspace.matching import ColumnMap

# With more files than this, the preview describes each language pair and not each file.
MOST_FILES_LISTED = 12


def prepare(collection: Collection, inputs: Inputs, languages: str = "") -> PendingImport:
    """Texts are read before the files that only score them, whatever the order of the files."""
    try:
        pair = language_pair(languages.strip())
    except ValueError as error:
        raise InputError(f"{error}.") from error

    def holding(*roles: str) -> list[Input]:
        return [given for given in inputs.files if given.role in roles]

    if len(holding("nothing")) == len(inputs.files):
        raise InputError("Every file is left out, so there is nothing to import.")
    # The files are read first, so that their bytes and the collection's keys are not in memory together.
    tables = [(given, given.columns()) for given in holding("table") if not given.is_export]
    pending = PendingImport(collection)
    for given in inputs.files:
        if given.is_export:
            ExportImport(pending, given.table).run()
        if given.role == "aligned":
            import_aligned(pending, given.text, given.system, pair)
    for given in holding("xml"):
        xml = XmlImport(pending, given.file.name, given.documents, _parts_to_take(given, inputs.files))
        xml.run(pair, given.system, _system_of(given))
    if lined_up := holding(*TEXTS, "documents", *LINE_FIELDS):
        series = [each for given in lined_up for each in _series(pending, given)]
        imported = import_parallel(pending, series, pair)
        pending.notes += _describe_series(imported)
    for given, mapping in sorted(tables, key=lambda table: table[1].keys().isdisjoint(TEXTS)):
        pending.notes += _describe(given.table, mapping)
        TableImport(pending, given.table, mapping, given.system, pair).run()
    if exports := holding("appraise"):
        AppraiseImport(pending, [given.table for given in exports], pair).run()
    if score_lists := holding("scores"):
        _import_score_lists(pending, score_lists, pair)
    pending.notes += inputs.notes
    _forget_sure_guesses(inputs)
    return pending


def _parts_to_take(xml: Input, files: Sequence[Input]) -> set[str]:
    """Return all that it has, but what the user gave other files for when they gave this one a part."""
    parts = {"reference", "translation"}
    if not xml.given_as:
        return parts
    return parts - ({given.given_as for given in files} - {xml.given_as})


def _system_of(given: Input) -> str:
    return (given.placed and given.placed.system) or system_of(File(given.path.name, b""))


def _series(pending: PendingImport, given: Input) -> list[Segments]:
    for series in given.series:
        series.role = given.role
        if len(given.series) == 1:
            series.system = tidy(given.system or series.system or _system_of(given))
        series.system = spellings([series.system], pending.systems)[series.system]
        if given.placed and given.placed.pair != NO_PAIR:
            series.languages, series.in_layout = given.placed.pair, True
    return given.series


def _describe_series(imported: dict[Pair, list[Segments]]) -> list[str]:
    if sum(map(len, imported.values())) <= MOST_FILES_LISTED:
        return [f"{each.name}: the {_holding(each)}." for files in imported.values() for each in files]
    notes = []
    for pair, files in imported.items():
        systems = [each.system for each in files if each.role == "translation"]
        parts = [f"the {each.role}" for each in files if each.role == "source"]
        parts.append(counted(sum(each.role == "reference" for each in files), "reference"))
        parts.append(
            f"{counted(len(systems), 'system')} ({first_few(systems, 5)})" if systems else "no system"
        )
        notes.append(f"{pair_name(pair) or 'The files'}: {', '.join(parts)}.")
    return notes


def _holding(series: Segments) -> str:
    return f"system {series.system}" if series.role == "translation" else series.role.replace("_", " ")


def _import_score_lists(pending: PendingImport, files: Sequence[Input], given_pair: Pair) -> None:
    entries = entries_of(pending)
    filled: dict[Pair, set[str]] = defaultdict(set)
    others = []
    for given in files:
        pair = given.placed.pair if given.placed else NO_PAIR
        if pairs_agree(pair, given_pair):
            test_set = TestSet(entries, pair if given_pair == NO_PAIR else given_pair)
            import_score_list(pending, given.file, given.text, test_set, filled[pair])
        else:
            others.append(given.file.name)
    if others:
        pending.notes.append(f"Left out the scores for other language pairs: {first_few(others, 5)}.")


def _forget_sure_guesses(inputs: Inputs) -> None:
    """WMT's folders have hundreds of files. Only those in doubt need a line, or menus."""
    laid_out = {given.file.name for given in inputs.files if given.placed and given.placed.folder}
    if len(laid_out) <= MOST_FILES_LISTED:
        return
    for name, guesses in inputs.reading.by_file().items():
        if name in laid_out and not any(guess.doubtful or guess.chosen for guess in guesses):
            for guess in guesses:
                del inputs.reading.guesses[guess.topic]


def _describe(table: Table, mapping: ColumnMap) -> list[str]:
    used = {column for columns in mapping.values() for column in columns}
    used |= {f"{column}_settings" for column in mapping.get("score", ())}
    read = "; ".join(
        field if columns == [field] else f"{field} from {', '.join(columns)}"
        for field, columns in mapping.items()
    )
    unused = ", ".join(column for column in table.columns if column not in used)
    notes = [f"{table.name}: {read}."]
    if unused:
        notes.append(f"{table.name}: columns not used: {unused}.")
    return notes


def describe_collection(collection: Collection, inputs: Inputs, provenance: str, licence: str) -> None:
    """Add to the provenance what it does not say yet, the names of the files included."""
    lines = collection.provenance.splitlines()
    added = [*provenance.strip().splitlines(), *(f"Imported from {name}" for name in inputs.names())]
    collection.provenance = "\n".join([*lines, *(line for line in added if line not in lines)])
    if licence not in collection.licence.split("; "):
        collection.licence = "; ".join(filter(None, [collection.licence, licence]))
    for name in ("name", "licence"):
        if len(getattr(collection, name)) > 200:
            raise InputError(f"The collection's {name} is longer than 200 characters.")
    if not collection.name:
        raise InputError("The collection needs a name.")
