import pytest

from tests.recruiting.helpers import owned_study


@pytest.fixture
def study(researcher):
    return owned_study(researcher)
