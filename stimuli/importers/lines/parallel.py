"""Joining sources, references and systems' outputs segment by segment. The Nth segment is passage N."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice

from analysis.errors import ChoiceNeeded, InputError, remedy
from analysis.languages import normal_tag
from analysis.tables import Spool
from analysis.wording import first_few
from stimuli.importers.lines.segments import Segment, Segments
from stimuli.importers.pending import PendingImport, PendingRow
from stimuli.importers.tags import LINE_FIELDS, word_values
from stimuli.importers.testsets import NO_PAIR, Pair, TestSet, chosen_pairs, entries_of, pair_name
from workspace.progress import progress_bar

PAIR_IN_NAME = re.compile(r"\.([a-z]{2})-([a-z]{2})(?:\.|\Z)")
# As in test.de.txt, or in FLORES's devtest.zho_Hans and zho_Hans.devtest.
LANGUAGE_ENDING = re.compile(
    r"(?:\.(?!gz|mt|pe)|(?<![^./])(?=[a-z]{3}_))([a-z]{2}|[a-z]{3}_[A-Z][a-z]{3})"
    r"(?:\.sgml?|\.txt|\.dev|\.devtest)?(?:\.gz)?\Z"
)


def import_parallel(pending: PendingImport, files: list[Segments], given: Pair) -> dict[Pair, list[Segments]]:
    """Return the files that were imported, by language pair."""
    if not pending.scopes and given == NO_PAIR:
        _ask_which_is_the_source(files)
    groups = _by_pair(files)
    chosen = chosen_pairs(groups, given, "these files")
    entries = entries_of(pending)
    for found, pair in chosen.items():
        _import_pair(pending, groups[found], TestSet(entries, pair), beside_others=len(chosen) > 1)
    return {pair: groups[found] for found, pair in chosen.items()}


def _ask_which_is_the_source(files: list[Segments]) -> None:
    """Files such as test.de and test.en are one text in two languages, and not two systems' output."""
    languages = _endings(files, "translation")
    if len(languages) > 1 and all(file.role == "translation" and not file.in_layout for file in files):
        advice = remedy(page="under “Holds”", command="with --source and --reference")
        raise ChoiceNeeded(
            f"The files are named for different languages ({first_few(sorted(languages))}). "
            f"Say which is the source and which the reference {advice}."
        )


def _by_pair(files: list[Segments]) -> dict[Pair, list[Segments]]:
    """Files belong together, unless WMT's folders or several sources show that they are for several pairs."""
    groups = defaultdict(list)
    for file in files:
        groups[_languages([file])].append(file)
    several_sources = sum(file.role == "source" for file in files) > 1
    if all(map(pair_name, groups)) and (several_sources or all(file.in_layout for file in files)):
        return groups
    return {_languages(files): files}


def _import_pair(
    pending: PendingImport, files: list[Segments], test_set: TestSet, *, beside_others: bool
) -> None:
    sources = [file for file in files if file.role == "source"]
    references = [file for file in files if file.role == "reference"]
    outputs = [file for file in files if file.role == "translation"]
    if len(sources) > 1:
        raise InputError(f"There can be one source file, not {sources[0].name} and {sources[1].name}.")
    for system, count in Counter(file.system for file in outputs).items():
        if count > 1:
            raise InputError(f"{count} files would be the system “{system}”. Give each its own name.")
    marks = [file for file in files if file.role in LINE_FIELDS]
    if marks and (len(outputs) != 1 or len({file.role for file in marks}) < len(marks)):
        raise InputError(
            f"{marks[0].name} marks the words of one system. Import it with that system's output alone, "
            "and with one file for each of tags, source tags and alignments."
        )
    files = [*sources, *references, *outputs, *marks, *(file for file in files if file.role == "documents")]
    lead = next((file for file in files if file.segments[0].document), files[0])
    _drop_empty_ends(files)
    for file in files:
        _line_up(file, lead)
    test_set.require_one_pair(lead.name)
    if not sources and _adds_to_collection(pending, test_set, has_references=bool(references)):
        keys = _stored_keys(test_set, lead)
    elif not (sources or references or outputs):
        raise InputError(f"{lead.name} describes segments, but no file has their texts.")
    else:
        prefix = test_set.prefix(pending, beside_others=beside_others)
        keys = [f"{prefix}{number}" for number in range(1, len(lead.segments) + 1)]
    source_language, target_language = test_set.pair
    positions: Counter[str] = Counter()
    lead_index = files.index(lead)
    rows = zip(*(file.segments for file in files), strict=True)
    for key, segments in zip(keys, progress_bar("segments", rows, len(keys)), strict=True):
        leading = segments[lead_index]
        positions[leading.document] += 1
        passage = pending.find(key)
        pending.describe(
            passage,
            key,
            (lead.name, leading.line),
            document=leading.document,
            position=positions[leading.document],
            source_language=source_language,
            target_language=target_language,
            attributes=leading.attributes,
        )
        extra_references, marked = [], []
        for file, segment in zip(files, segments, strict=True):
            place = file.name, segment.line
            if file.role == "translation":
                pending.translation(passage, file.system, place, text=segment.text)
            elif file.role in LINE_FIELDS:
                marked.append((file, segment))
            elif file.role == "documents":
                continue
            elif file.role == "source" or file is references[0]:
                pending.give(passage, place, **{file.role: segment.text})
            elif segment.text:
                extra_references.append(segment.text)
        if extra_references:
            pending.give(passage, (lead.name, leading.line), extra_references=extra_references)
        if marked:
            _mark_words(pending, passage, passage.translations[outputs[0].system], marked)
        pending.put(passage)
    pending.check()


def _mark_words(
    pending: PendingImport,
    passage: PendingRow,
    translation: PendingRow,
    marks: Sequence[tuple[Segments, Segment]],
) -> None:
    values: dict[str, object] = {}
    for file, segment in marks:
        try:
            found = word_values(passage, translation, {file.role: segment.text})
            values |= {name: value for name, value in found.items() if value}
        except ValueError as error:
            pending.refuse((file.name, segment.line), str(error))
    file, segment = marks[0]
    pending.give(translation, (file.name, segment.line), **values)


def _drop_empty_ends(files: list[Segments]) -> None:
    size = min(len(file.segments) for file in files)
    if not any(segment.text for file in files for segment in file.segments[size:]):
        while size > 1 and not any(file.segments[size - 1].text for file in files) and len(files) > 1:
            size -= 1
        for file in files:
            if len(file.segments) > size:
                file.segments = Spool(Segment, islice(file.segments, size))


def _line_up(file: Segments, lead: Segments) -> None:
    """Put a file's segments in the order of the lead's, and refuse it unless they pair off."""
    if file.segments[0].document:
        # SGML files may list their documents in different orders.
        if file is not lead:
            documents = dict.fromkeys(segment.document for segment in lead.segments)
            order = {document: rank for rank, document in enumerate(documents)}
            ranked = sorted(file.segments, key=lambda segment: order.get(segment.document, -1))
            file.segments = Spool(Segment, ranked)
        for segment, expected in zip(file.segments, lead.segments, strict=False):
            if (segment.document, segment.id) != (expected.document, expected.id):
                raise InputError(
                    f"{file.name}, line {segment.line}: this is {_named(segment)}, "
                    f"where {lead.name} has {_named(expected)} (line {expected.line})."
                )
    for longer, shorter in ((file, lead), (lead, file)):
        size = len(shorter.segments)
        if len(longer.segments) > size:
            raise InputError(
                f"{longer.name}, line {longer.segments[size].line}: this segment has no partner. "
                f"The file has {len(longer.segments):,} segments and {shorter.name} has {size:,}."
            )


def _named(segment: Segment) -> str:
    return f"segment {segment.id} of “{segment.document}”"


def _adds_to_collection(pending: PendingImport, test_set: TestSet, *, has_references: bool) -> bool:
    """Whether files without a source can only be for passages that are there already."""
    if not has_references:
        return bool(pending.scopes)
    return 1 in test_set.numbered and bool(pending.find(test_set.numbered[1])["source"])


def _stored_keys(test_set: TestSet, file: Segments) -> list[str]:
    """Return the passage of each line. The file may have the lines of test suites, or lack them all."""
    size = len(test_set.entries)
    if not size:
        languages = pair_name(test_set.pair) or "".join(test_set.pair)
        raise InputError(f"{file.name} is for {languages}, and the collection has no such passages.")
    if any(number not in test_set.numbered for number in range(1, size + 1)):
        raise InputError(f"{file.name} cannot be matched by line: the passages are not numbered 1 to {size}.")
    for keys in (test_set.numbered, test_set.lines()):
        if len(keys) == len(file.segments):
            return [keys[number] for number in sorted(keys)]
    line = file.segments[min(size, len(file.segments) - 1)].line
    raise InputError(
        f"{file.name}, line {line}: the file has {len(file.segments):,} segments "
        f"and the collection has {size:,} passages."
    )


def _endings(files: list[Segments], role: str) -> set[str]:
    """Return the languages that end the names of the files with this role."""
    endings = (LANGUAGE_ENDING.search(file.name) for file in files if file.role == role)
    return {normal_tag(ending[1]) for ending in endings if ending}


def _languages(files: list[Segments]) -> Pair:
    """As the SGML or the folders say, or else a name such as newstest2016-csen-src.cs.sgm."""
    found = [file.languages for file in files]
    found += [(pair[1], pair[2]) for file in files if (pair := PAIR_IN_NAME.search(file.name))]
    # An output's name is the least sure: the ending of hyp.ft.txt is no language.
    targets = _endings(files, "reference") or _endings(files, "translation")
    found.append((min(_endings(files, "source"), default=""), targets.pop() if len(targets) == 1 else ""))
    source, target = (next(filter(None, side), "") for side in zip(*found, strict=True))
    return normal_tag(source), normal_tag(target)
