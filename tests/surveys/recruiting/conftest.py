import pytest

from tests.surveys.recruiting.helpers import allow_ids, owned_study


@pytest.fixture
def study(researcher):
    return owned_study(researcher)


@pytest.fixture
def payer(researcher, researcher_client):
    allow_ids(researcher)
    return researcher_client
