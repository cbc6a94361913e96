from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from analysis.tables import File, read_table
from stimuli.models import Collection, Translation
from tests.browsers import assert_accessible
from tests.jobs import run_jobs
from tests.stimuli.importers.wmt import ESA, FOLDERS, zipped
from workspace import uploads
from workspace.models import Upload

TABLE = (
    "id,source,reference,mt,other,fluency\n1,Hola,Hello there,<b>Hello</b>,Hi there,80\n2,Sí,Yes,Yes,Aye,20\n"
)
START = "/admin/stimuli/collection/import/"


def upload(client, text=TABLE, address=START):
    return client.post(address, {"files": SimpleUploadedFile("t.csv", text.encode())})["Location"]


def confirm(client, address):
    data = client.get(address).context["form"].data
    return client.post(address, {**dict(data.lists()), "confirm": "yes"})


def page_of(name):
    return reverse(f"admin:stimuli_collection_{name}", args=[Collection.objects.get().pk])


def test_a_preview_saves_nothing_and_confirming_imports_once(researcher_client, researcher):
    address = upload(researcher_client)
    preview = researcher_client.get(address).text
    assert "2 new passages" in preview
    assert "&lt;b&gt;Hello" in preview
    assert not Collection.objects.exists()
    confirm(researcher_client, address)
    assert (Collection.objects.get().owner, Translation.objects.count()) == (researcher, 2)
    assert not Upload.objects.exists()
    assert "already imported" in researcher_client.post(address, {"confirm": "yes"}, follow=True).text


def test_a_refused_file_shows_the_line_and_stays_for_another_mapping(researcher_client):
    address = upload(researcher_client, TABLE.replace("2,Sí", "1,Sí"))
    assert "t.csv, line 3: passage “1”" in confirm(researcher_client, address).text
    data = dict(researcher_client.get(address).context["form"].data.lists())
    researcher_client.post(address, {**data, "0-passage": "", "confirm": "yes"})
    assert Translation.objects.count() == 2


def test_an_unreadable_file_is_explained(researcher_client):
    assert (
        "line 3: this row has 1 cells"
        in researcher_client.get(upload(researcher_client, "mt,id\na,1\nb\n")).text
    )


def test_an_upload_belongs_to_its_sender_and_expires(researcher_client, admin_client):
    address = upload(researcher_client)
    assert admin_client.get(address)["Location"] == START
    Upload.objects.update(created=timezone.now() - timedelta(hours=3))
    assert researcher_client.get(address)["Location"] == START
    assert not Upload.objects.exists()


def test_a_second_click_while_importing_joins_the_first(researcher_client, slow_jobs):
    address = upload(researcher_client)
    first = confirm(researcher_client, address)["Location"]
    assert researcher_client.post(address, {"name": "another", "confirm": "yes"})["Location"] == first
    assert not Collection.objects.exists()
    run_jobs()
    assert (Collection.objects.get().name, Translation.objects.count()) == ("t", 2)


def test_an_upload_over_the_limit_is_refused(researcher_client, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_UPLOADED_BYTES", 10)
    assert (
        "over the limit"
        in researcher_client.post(START, {"files": SimpleUploadedFile("t.csv", b"x" * 11)}).text
    )
    assert not Upload.objects.exists()


def test_analysts_may_read_and_export_and_strangers_nothing(bank, researcher_client, researcher):
    bank.table(TABLE)

    def statuses():
        gets = [researcher_client.get(page_of(name)) for name in ("scores", "export", "import_more")]
        return [response.status_code for response in (*gets, researcher_client.post(page_of("scores")))]

    assert statuses() == [404] * 4
    Collection.objects.get().analysts.add(researcher)
    assert statuses() == [200, 200, 403, 403]


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_the_download_holds_the_filtered_rows(bank, admin_client, format):
    bank.table(TABLE)
    response = admin_client.get(page_of("export"), {"fluency": "50:", "format": format})
    assert f"c.{format}" in response["Content-Disposition"]
    assert read_table(File("t", response.getvalue())).column("translation") == ["<b>Hello</b>"]


def test_a_researcher_maps_imports_and_scores_in_a_browser(admin_page, live_server, tmp_path):
    page = admin_page
    (tmp_path / "t.csv").write_text(TABLE, encoding="utf-8")
    page.goto(live_server.url + START)
    page.get_by_label("Files").set_input_files(tmp_path / "t.csv")
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Translation", exact=True).select_option("other")
    page.get_by_role("button", name="Update the preview").click()
    page.get_by_role("cell", name="Aye").wait_for()
    assert_accessible(page)
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Metric scores").click()
    page.get_by_role("button", name="Score").click()
    page.get_by_text("tok:13a").wait_for()
    assert_accessible(page)
    assert [(each.text, each.scores["ter"]) for each in Translation.objects.all()] == [
        ("Hi there", 50),
        ("Aye", 100),
    ]


def test_a_browser_sends_the_references_in_the_order_that_was_previewed(researcher_client):
    address = upload(researcher_client, "ref2,reference,mt\nSecond one,First one,Output\n")
    page = researcher_client.get(address).text
    assert page.index('value="reference" selected') < page.index('value="ref2" selected')


def test_a_zipped_folder_shows_each_score_beside_its_text_and_can_be_renumbered(researcher_client):
    files = [SimpleUploadedFile("wmt24.zip", zipped(FOLDERS)), SimpleUploadedFile("esa.csv", ESA.encode())]
    address = researcher_client.post(START, {"files": files})["Location"]

    def shown(**choices):
        page = researcher_client.post(address, {"name": "esa", **choices})
        assert "errornote" not in page.text
        assert "--numbering" not in page.text
        rows = [dict(zip(page.context["preview"].columns, row, strict=True)) for row in page.context["rows"]]
        return [(row["translation"], row["adequacy"]) for row in rows]

    assert shown(**{"guess:numbering:esa.csv:": "1"})[0] == ("MARKER LINE", "95")
    assert shown() == [("El ascensor está averiado.", "95"), ("Abierto los lunes.", "10")]
    confirm(researcher_client, address)
    assert Translation.objects.get(adequacy=10).text == "Abierto los lunes."


def test_what_a_file_holds_can_be_changed(researcher_client):
    address = upload(researcher_client, "Hello, you\nGoodbye, you\n")
    page = researcher_client.get(address).text
    assert ("Still to do" in page, "errornote" in page, "--map" in page) == (True, False, False)
    researcher_client.post(address, {"name": "n", "guess:format:t.csv:": "source", "confirm": "yes"})
    assert [each.source for each in Collection.objects.get().passages.all()] == ["Hello, you", "Goodbye, you"]
