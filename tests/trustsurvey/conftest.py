import pytest

from tests.rig.services import Site


@pytest.fixture(scope="session")
def prepared(linux, tmp_path_factory):
    return Site(tmp_path_factory.mktemp("prepared")).with_study()


@pytest.fixture
def site(prepared, tmp_path):
    """A real installation on the embedded database, with the example open."""
    return prepared.copy(tmp_path)
