"""A study's data, read from the database for analysis."""

from typing import TYPE_CHECKING

from surveys.exporting.contexts import context_of
from surveys.exporting.studydata import open_study_data
from surveys.models import Study

if TYPE_CHECKING:
    from analysis.data.dataset import Dataset


def load_dataset(study: Study, simulated: bool = False) -> "Dataset":
    # Imported here, so that an export loads no pandas for its analysis file.
    from analysis.data.dataset import Dataset
    from surveys.exporting.frames import participants_frame, wide_frame

    with open_study_data(study, simulated) as data:
        return Dataset(context_of(data), wide_frame(data), participants_frame(data))
