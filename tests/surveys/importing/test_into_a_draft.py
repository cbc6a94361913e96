import pytest

from surveys.studyfile.loading import load, read_study_file
from tests.surveys.exporting.helpers import as_csv, import_file


@pytest.mark.django_db
def test_a_draft_with_marked_errors_takes_its_first_import():
    """The cue freezes tuples, which come back from storage as lists."""
    study = load(read_study_file("quality-scores"))
    import_file(study, as_csv(["participant", "group", "status"], ["p1", "no_cue", "incomplete"]))
    assert study.participants.get().version.number == 1
