"""The export bundle: every file of it comes from one snapshot."""

import tempfile
import zipfile
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import IO

from analysis.errors import InputError
from analysis.tables import output_folder, write_csv
from surveys.draft.drafts import whole_draft
from surveys.exporting import formats
from surveys.exporting.answers import answers_table
from surveys.exporting.codebook import codebook_table
from surveys.exporting.participants import participants_table
from surveys.exporting.records import record_files, uses, write_records
from surveys.exporting.studydata import ExportTable, StudyData, open_study_data
from surveys.exporting.trials import events_table, trials_table
from surveys.exporting.wide import wide_table
from surveys.models import Study

Writer = Callable[[StudyData, Path], None]
Announce = Callable[[str], object]


def _csv(table: Callable[[StudyData], ExportTable]) -> Writer:
    return lambda data, path: write_csv(path, *table(data))


# What can be asked for by name, with its file.
PARTS: dict[str, tuple[str, Writer]] = {
    "participants": ("participants.csv", _csv(participants_table)),
    "wide": ("wide.csv", _csv(wide_table)),
    "answers": ("answers.csv", _csv(answers_table)),
    "trials": ("trials.csv", _csv(trials_table)),
    "events": ("events.csv", _csv(events_table)),
    "codebook": ("codebook.csv", _csv(codebook_table)),
    "xlsx": ("data.xlsx", formats.write_excel),
    "spss": ("wide.sav", formats.write_spss),
    **{name: (f"{name}.jsonl", partial(write_records, kind)) for name, kind in record_files().items()},
}
SLOW_PARTS = ("xlsx", "spss")
MOST_PARTICIPANTS_FOR_SLOW_PARTS = 2000


def export(
    study: Study,
    out: Path,
    *,
    simulated: bool = False,
    only: Collection[str] = (),
    all_formats: bool = False,
    slow_measures: bool = False,
    report: Announce = str,
) -> int:
    """Write the files, and return the number of participants. `report` hears of each, even if left out."""
    with (
        output_folder(out, "export", keep=bool(only)) as folder,
        open_study_data(study, simulated, slow_measures) as data,
    ):
        for part, (name, write) in PARTS.items():
            if only and part not in only:
                continue
            kind = record_files().get(part)
            if kind and not only and not any(uses(design, kind) for design in data.designs.values()):
                continue
            optional = part in SLOW_PARTS and not only and not all_formats
            if optional and data.size > MOST_PARTICIPANTS_FOR_SLOW_PARTS:
                report(f"{name} is left out, as it is slow at this size. Add --all-formats for it.")
                continue
            try:
                write(data, folder / name)
                report(name)
            except InputError as error:
                if not optional:
                    raise
                # What one format cannot hold must not keep anyone from their CSV files.
                (folder / name).unlink(missing_ok=True)
                report(f"{name} is left out. {error}")
        if not only:
            _write_companions(data, folder)
        return data.size


def download(study: Study, *, simulated: bool, part: str = "") -> tuple[str, IO[bytes]]:
    """Return a name and an open temporary file: one part, or the whole bundle as a zip."""
    stem = f"{study.slug}-simulated" if simulated else study.slug
    with tempfile.TemporaryDirectory() as scratch:
        export(study, Path(scratch), simulated=simulated, only=[part] if part else ())
        if part:
            return f"{stem}-{PARTS[part][0]}", Path(scratch, PARTS[part][0]).open("rb")
        target = tempfile.TemporaryFile()  # noqa: SIM115
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path in sorted(Path(scratch).glob("[!.]*")):
                archive.write(path, path.name)
        target.seek(0)
        return f"{stem}.zip", target


def _write_companions(data: StudyData, folder: Path) -> None:
    # Imported here, so that exporting one table starts quickly.
    from surveys.exporting.contexts import context_of, preregistration_of
    from surveys.studyfile.dumping import dump, without_live_settings
    from surveys.studyfile.yamltext import to_yaml

    documents = {f"study-v{version.number}.yaml": version.document for version in data.versions}
    documents = documents or {"study-draft.yaml": without_live_settings(dump(whole_draft(data.study)))}
    for name, document in documents.items():
        (folder / name).write_text(to_yaml(document), "utf-8")
    formats.write_r_script(data, folder / "load.R")
    context_of(data).write(folder)
    for version in data.versions:
        (folder / f"preregistration-v{version.number}.txt").write_text(preregistration_of(version), "utf-8")
