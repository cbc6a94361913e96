import pytest

from surveys.review.publishing import publish
from surveys.studyfile.loading import load, read_study_file
from tests.workspace.saving.tabs import logged_in


@pytest.fixture
def study(researcher, colleague):
    """An open study that two people edit."""
    study = load(read_study_file("trust-survey"), owner=researcher)
    for shared in (study, study.collection):
        shared.editors.add(colleague)
    publish(study)
    return study


@pytest.fixture
def mine(researcher):
    return logged_in(researcher)


@pytest.fixture
def theirs(colleague):
    return logged_in(colleague)
