import re

import pytest
from django.urls import reverse

from surveys.admin.frame import page_url
from tests.analysis.rehearsal.designs import TWO_GROUPS
from tests.studies import draft

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(researcher):
    study = draft(TWO_GROUPS)
    study.owner = researcher
    study.save()
    return study


def add(client, study, **fields):
    return client.post(f"{reverse('admin:surveys_expectation_add')}?study={study.pk}", fields)


def rehearsed(client, study, **fields):
    return client.get(page_url(study, "rehearse"), {"target": 80, **fields}).text


def test_a_stated_effect_gives_a_curve_and_the_number_to_recruit(researcher_client, study):
    add(researcher_client, study, kind="effect", score="trust", group="aided", value="0.8")
    page = rehearsed(researcher_client, study)
    assert int(re.search(r"Recruit (\d+) per group", page)[1]) == pytest.approx(26, abs=1)  # R: 25.5
    assert "data:image/svg+xml" in page


def test_a_given_size_gives_its_power(researcher_client, study):
    study.expectations.create(score="trust", group="aided", value=0.5)
    page = rehearsed(researcher_client, study, sizes="28, 29")
    assert float(re.search(r"([\d.]+)% ±", page)[1]) == pytest.approx(45.8, abs=4)


def test_a_default_is_listed_until_an_expectation_replaces_it(researcher_client, study):
    url = page_url(study, "rehearse")
    assert "SD of an effect between passages (default)" in researcher_client.get(url).text
    add(researcher_client, study, kind="passage_slope", value="0.2", group="aided")
    assert list(study.expectations.values_list("kind", "value", "group")) == [("passage_slope", 0.2, "")]
    assert "SD of an effect between passages (default)" not in researcher_client.get(url).text


def test_an_impossible_expectation_is_not_saved(researcher_client, study):
    assert "from 0 to 90" in add(researcher_client, study, kind="dropout", value="120").text
    assert "Name the score" in add(researcher_client, study, kind="effect", value="0.5").text
    assert not study.expectations.exists()


def test_a_stale_expectation_is_named_beside_the_link_that_edits_it(researcher_client, study):
    row = study.expectations.create(score="trust", group="renamed", value=0.5)
    page = rehearsed(researcher_client, study)
    assert "There is no such group" in page
    assert reverse("admin:surveys_expectation_change", args=[row.pk]) in page


def test_a_rehearsal_joins_the_pending_one_unless_the_draft_has_changed(researcher_client, study, slow_jobs):
    def job():
        return researcher_client.get(page_url(study, "rehearse"), {"target": 80}).url

    first = job()
    assert job() == first
    study.expectations.create(score="trust", group="aided", value=0.5)
    assert job() != first


def test_participants_are_simulated_up_to_a_limit(researcher_client, study):
    address = page_url(study, "simulate")
    researcher_client.post(address, {"n": 12})
    assert "simulate command" in researcher_client.post(address, {"n": 5000}, follow=True).text
    assert list(study.participants.values_list("origin", flat=True)) == ["simulated"] * 12
