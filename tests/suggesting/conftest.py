import pytest

from stimuli.engines import VARIABLE, engine_named
from tests.conftest import program
from tests.stimuli.conftest import bank

__all__ = ["bank"]


@pytest.fixture(autouse=True)
def no_deployed_engine(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)


@pytest.fixture
def apertium():
    program("apertium")
    return engine_named("apertium:eng-spa")
