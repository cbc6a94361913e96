import pytest

from tests.surveys.recruiting.helpers import owned_study


@pytest.fixture
def study(researcher):
    return owned_study(researcher)
