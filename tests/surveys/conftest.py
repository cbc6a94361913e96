import pytest

from tests.surveys.recruiting.helpers import allow_ids


@pytest.fixture
def payer(researcher, researcher_client):
    """The researcher, logged in and allowed to see recruiter IDs."""
    allow_ids(researcher)
    return researcher_client
