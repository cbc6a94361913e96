import gzip

import pytest

from surveys.models import Study
from tests.browsers import assert_accessible, press, start
from tests.studies import draft

STUDY = """
    format: 1
    slug: matched
    title: Reading news
    consent: Please agree.
    blocks:
      - key: news
        stages:
          - key: read
            show_translation: true
            questions: [{key: trust, kind: scale, text: Do you trust it?, options: [No, Yes]}]
"""


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def lines(path):
    return [line.strip() for line in gzip.decompress(path.read_bytes()).decode().split("\n")]


@pytest.mark.django_db(transaction=True, databases="__all__")
def test_wmt16_files_become_a_published_study_of_matched_passages(
    real_data, admin_page, live_server, researcher
):
    page, folder = admin_page, real_data / "wmt16"
    page.set_default_timeout(120_000)
    study = draft(STUDY)
    Study.objects.update(owner=researcher)

    page.goto(live_server.url + "/admin/")
    follow(page, "Stimuli")
    follow(page, "Import files")
    page.set_input_files("[name=files]", [*folder.glob("*csen*"), *folder.glob("*cs-en*")])
    press(page, "Preview")
    press(page, "Import")
    assert page.get_by_role("heading", name="14,995 translations").is_visible()
    assert_accessible(page)

    follow(page, "Labels")
    assert "no fluency scores" in page.content() and "of the 12,240 translations" in page.content()
    page.get_by_label("Label 1: Adequacy at least").fill("90")
    press(page, "Apply these labels")
    follow(page, "Find matched sets")
    for box in page.locator("[name=ticked]").all()[:2]:
        box.check()
    press(page, "Add context")
    assert page.get_by_role("heading", name="2 matched sets").is_visible()
    assert_accessible(page)

    page.get_by_label("Which").select_option("all")
    press(page, "Send to a study")
    follow(page, "news")
    for label in ("adequate", "inadequate"):
        page.get_by_role("checkbox", name=label, exact=True).check()
    press(page, "Add the items")
    follow(page, "Publish")
    assert "unconfirmed by raters: “adequate” in t1, t2; “inadequate” in t1, t2" in page.content()
    press(page, "Publish and open")

    design = Study.objects.get().current_version.design
    assert [(group.key, len(group.page_order)) for group in design.groups] == [
        ("adequate", 2),
        ("inadequate", 2),
    ]
    scores = {
        (row[0], int(row[1])): float(row[2])
        for row in map(str.split, lines(folder / "ad-seg-scores-cs-en.csv.gz")[1:])
        if row
    }
    for shown in design.pages:
        system, number = shown.stimulus.system, int(shown.stimulus.passage.split()[0])
        segments = lines(folder / f"newstest2016.cs-en.{system}.gz")[number - 2 : number + 1]
        assert shown.texts[0].text.split("\n") == segments
        assert scores[system, number] >= 90 if shown.condition == "adequate" else scores[system, number] <= 25

    start(page, live_server, study)
    first_segments = [shown.texts[0].text.split("\n")[0] for shown in design.pages if shown.item == "t1"]
    assert sum(segment in page.inner_text("main") for segment in first_segments) == 1
