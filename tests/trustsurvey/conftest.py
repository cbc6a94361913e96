import sys

import pytest

from tests.conftest import unavailable
from tests.rig.services import PostgreSQL, Site, postgresql_programs


@pytest.fixture(scope="session")
def linux():
    if sys.platform != "linux":
        pytest.skip("The rig reads /proc.")


@pytest.fixture(scope="session")
def postgresql(linux):
    if not postgresql_programs():
        unavailable("PostgreSQL is not installed")
    with PostgreSQL() as database:
        yield database


@pytest.fixture(scope="session")
def prepared(linux, tmp_path_factory):
    return Site(tmp_path_factory.mktemp("prepared")).with_study()


@pytest.fixture
def site(prepared, tmp_path):
    """A real installation on the embedded database, with the example open."""
    return prepared.copy(tmp_path)
