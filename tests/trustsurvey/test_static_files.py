import re

import pytest
from django.conf import settings as project

from tests.studies import EVERY_KIND, published
from tests.visitors import Visitor
from trustsurvey import settings as deployed
from trustsurvey.environment import static_url


@pytest.fixture(autouse=True)
def real_address(settings):
    settings.STATIC_URL = deployed.STATIC_URL


def test_every_file_that_a_page_links_is_kept_for_a_year(db, client):
    page = Visitor(published(EVERY_KIND, title="Kept")).submit().html
    addresses = re.findall(r'"(/static/[^"]+)"', page)
    assert len(addresses) >= 4 and all(re.match(r"/static/v\w{10}/", address) for address in addresses)
    for address in addresses:
        reply = client.head(address)
        assert (reply.status_code, reply["Cache-Control"]) == (200, "public, max-age=31536000, immutable")


@pytest.mark.parametrize(
    ("address", "status"),
    [("/static/v0123456789/survey.css", 200), ("/static/survey.css", 200), ("{ours}nothing.css", 404)],
)
def test_another_releases_address_and_a_missing_file_are_not_kept(db, client, address, status):
    reply = client.head(address.format(ours=deployed.STATIC_URL))
    assert (reply.status_code, reply["Cache-Control"]) == (status, "no-cache")


def test_the_address_follows_the_files_and_not_where_they_are_installed(tmp_path):
    addresses = []
    for place, imported in [("one", "1"), ("other", "1"), ("upgraded", "2")]:
        (tmp_path / place / "deep").mkdir(parents=True)
        (tmp_path / place / "script.js").write_text('import "./deep/part.js";')
        (tmp_path / place / "deep" / "part.js").write_text(imported)
        addresses.append(static_url([tmp_path / place]))
    assert addresses[0] == addresses[1] != addresses[2]


def test_no_script_or_style_names_another_by_its_full_path():
    folders = [project.ASSETS / "static", project.SURVEYS]
    files = [path for folder in folders for kind in ("*.js", "*.css") for path in folder.rglob(kind)]
    assert len(files) > 30
    assert [path.name for path in files if re.search(r"""["'(]/static/""", path.read_text())] == []
