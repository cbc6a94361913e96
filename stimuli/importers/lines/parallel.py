"""Joining sources, references and systems' outputs segment by segment. The Nth segment is passage N."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from analysis.errors import InputError
from analysis.tables import Spool
from stimuli.importers.lines.segments import Segment, Segments
from stimuli.importers.pending import PendingImport, PendingRow
from stimuli.importers.tags import LINE_FIELDS, word_values
from workspace.progress import progress_bar


def import_parallel(pending: PendingImport, files: list[Segments], languages: tuple[str, str]) -> None:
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
    files = [*sources, *references, *outputs, *marks]
    lead = next((file for file in files if file.segments[0].document), files[0])
    _drop_empty_ends(files)
    for file in files:
        _line_up(file, lead)
    if not sources and not references and pending.scopes:
        _check_against_collection(pending, lead)
    source_language, target_language = _languages(files, languages)
    positions: Counter[str] = Counter()
    lead_index = files.index(lead)
    rows = zip(*(file.segments for file in files), strict=True)
    for number, segments in enumerate(progress_bar("segments", rows, len(lead.segments)), 1):
        leading = segments[lead_index]
        positions[leading.document] += 1
        passage = pending.find(str(number))
        pending.describe(
            passage,
            str(number),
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


def _check_against_collection(pending: PendingImport, file: Segments) -> None:
    size = len(pending.scopes)
    if any(str(number) not in pending.scopes for number in range(1, size + 1)):
        raise InputError(f"{file.name} cannot be matched by line: the passages are not numbered 1 to {size}.")
    if len(file.segments) != size:
        line = file.segments[min(size, len(file.segments) - 1)].line
        raise InputError(
            f"{file.name}, line {line}: the file has {len(file.segments):,} segments "
            f"and the collection has {size:,} passages."
        )


def _languages(files: list[Segments], given: tuple[str, str]) -> tuple[str, str]:
    """As given, or else as the SGML or a name such as newstest2016-csen-src.cs.sgm says."""
    source, target = [given[0]], [given[1]]
    for file in files:
        source.append(file.languages[0])
        target.append(file.languages[1])
    for file in files:
        if pair := re.search(r"\.([a-z]{2})-([a-z]{2})(?:\.|\Z)", file.name):
            source.append(pair[1])
            target.append(pair[2])
        elif ending := re.search(r"\.(?!gz|mt|pe)([a-z]{2})(?:\.sgml?|\.txt)?(?:\.gz)?\Z", file.name):
            (source if file.role == "source" else target).append(ending[1])
    return next(filter(None, source), ""), next(filter(None, target), "")
