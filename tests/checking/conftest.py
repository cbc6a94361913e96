from tests.stimuli.conftest import bank  # noqa: F401
