import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from surveys.admin.frame import page_url
from tests.studies import draft
from tests.surveys.exporting.helpers import TWO_GROUPS, as_csv, exported, import_file, picked

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(researcher):
    study = draft(TWO_GROUPS)
    study.editors.add(researcher)
    return study


def upload(client, study, *rows):
    file = SimpleUploadedFile("theirs.csv", as_csv(*rows).data)
    return client.post(page_url(study, "data_import"), {"file": file}).url


def test_an_upload_is_mapped_previewed_and_only_then_stored(researcher_client, study):
    address = upload(researcher_client, study, ["ID", "Condition", "Q1", "G_a"], ["x", "<b>A", "No", "Sun"])
    first = researcher_client.get(address)
    assert "match nothing: Q1, G_a" in first.context["to_do"][0]
    assert b"<b>A" not in first.content
    form = first.context["form"]
    chosen = {name: form[name].value() or "" for name in form.fields}
    chosen |= {form.group_fields["<b>A"]: "rough", "column-uses": "Q1", "patterns": "*_gist=G_*"}

    preview = researcher_client.post(address, chosen)
    assert preview.context["rows"] == [["x", "rough", "incomplete", "0 (No)", "2 (Sun)"]]
    assert not study.participants.exists()
    assert not study.versions.exists()

    assert researcher_client.post(address, {**chosen, "confirm": "1"}).url == page_url(study, "data")
    assert picked(exported(study), "participant group uses a_gist") == [("x", "rough", "0", "2")]


def test_a_bad_upload_shows_its_line_and_cannot_be_confirmed(researcher_client, study):
    address = upload(researcher_client, study, ["participant", "group", "uses"], ["x", "plain", "7"])
    page = researcher_client.post(address, {"confirm": "1"})
    assert "line 2: in “uses”, “7” is not among the options" in page.context["problem"]
    assert not study.participants.exists()


def test_an_analyst_downloads_real_and_simulated_data_apart_and_cannot_import(researcher_client, researcher):
    study = draft(TWO_GROUPS)
    study.analysts.add(researcher)
    rows = [["realperson", "plain", ""], ["madeup", "plain", "simulated"]]
    import_file(study, as_csv(["participant", "group", "origin"], *rows))
    assert b"Import responses" not in researcher_client.get(page_url(study, "data")).content
    assert researcher_client.get(page_url(study, "data_import")).status_code == 403

    bundle = researcher_client.get(page_url(study, "data_download"))
    archive = zipfile.ZipFile(io.BytesIO(bundle.getvalue()))
    assert {"wide.csv", "codebook.csv", "study-v1.yaml", "analysis.json"} <= set(archive.namelist())
    assert b"realperson" in archive.read("wide.csv")
    assert b"madeup" not in archive.read("wide.csv")

    single = researcher_client.get(page_url(study, "data_download"), {"part": "wide", "simulated": "1"})
    assert "two-groups-simulated-wide.csv" in single["Content-Disposition"]
    assert b"madeup" in single.getvalue()
    assert researcher_client.get(page_url(study, "data_download"), {"part": "other"}).status_code == 404
