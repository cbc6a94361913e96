import pytest

from surveys.studyfile.loading import load, read_study_file


@pytest.fixture
def study(researcher):
    """The researcher's own draft of the trust survey."""
    return load(read_study_file("trust-survey"), owner=researcher)


@pytest.fixture
def client(client, researcher):
    client.force_login(researcher)
    return client
