"""The identities that migrating gives a draft are those that its stored versions are read with."""

import shutil

from tests.rig import ROOT
from tests.rig.services import Site

REPUBLISH = """
from surveys.models import Study
from surveys.review.publishing import publish
for study in Study.objects.exclude(current_version=None):
    publish(study, and_open=False)
"""


def test_publishing_a_migrated_draft_makes_no_new_version(tmp_path):
    shutil.unpack_archive(ROOT / "tests/upgrades/release-0.1.0.tar.xz", tmp_path / "release", filter="data")
    site = Site(tmp_path)
    (site.folder / "data").mkdir()
    shutil.copy(tmp_path / "release/trustsurvey.sqlite3", site.folder / "data")
    versions = site.query("SELECT id FROM surveys_version")
    site.run("migrate")
    site.run("shell", "--command", REPUBLISH)
    assert site.query("SELECT id FROM surveys_version") == versions
    assert site.query("SELECT count(*) FROM surveys_question WHERE identity != key") == [(0,)]
