import pytest

from tests.surveys.importing.helpers import importer


@pytest.fixture
def run_import(db, tmp_path):
    return importer(tmp_path)
