"""A study's data, read from the database for analysis."""

from pathlib import Path
from typing import TYPE_CHECKING

from surveys.exporting.dataset import open_dataset
from surveys.models import Study
from surveys.results.contexts import context_of, preregistration_of

if TYPE_CHECKING:
    from analysis.dataset import Dataset


def load_dataset(study: Study, simulated: bool = False) -> "Dataset":
    # Imported here, so that an export loads no pandas for its analysis file.
    from analysis.dataset import Dataset
    from surveys.exporting.frames import participants_frame, wide_frame

    with open_dataset(study, simulated) as data:
        return Dataset(context_of(data), wide_frame(data), participants_frame(data))


def write_analysis_files(study: Study, folder: Path, simulated: bool = False) -> None:
    with open_dataset(study, simulated) as data:
        context_of(data).write(folder)
        for version in data.versions:
            (folder / f"preregistration-v{version.number}.txt").write_text(
                preregistration_of(version), "utf-8"
            )
