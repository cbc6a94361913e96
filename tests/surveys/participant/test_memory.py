"""A worker's caches change what a page costs, and never what it shows."""

import hashlib

import msgspec
import pytest

from analysis import caching
from analysis.spec.design import Design
from surveys.models import Study, versions
from surveys.review.checks import review
from surveys.review.publishing import publish
from tests.studies import example
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("name", ["trust-survey", "quality-scores", "reliance"])
def test_a_published_design_reads_as_it_was_frozen_whole_or_page_by_page(name):
    study = example(name)
    version, plain = study.current_version, msgspec.json.encode(review(study).design)
    frozen = msgspec.json.decode(plain, type=Design)
    on_demand = versions.design_with_digest(version.digest)
    assert version.design == frozen
    assert (list(on_demand.pages), list(on_demand.groups)) == (frozen.pages, frozen.groups)
    assert on_demand.pages[-2:] == frozen.pages[-2:]
    assert version.digest == hashlib.sha256(plain + version.document_json.encode()).hexdigest()


def test_people_finish_their_own_versions_with_no_room_in_any_cache(monkeypatch):
    first = Visitor(example(title="First title")).submit()
    Study.objects.update(title="Second title")
    publish(study := Study.objects.get(), pool=True)
    for cache in (caching.PACKED_DESIGNS, caching.PAGES, caching.WORKED_OUT):
        monkeypatch.setattr(cache, "most_bytes", 0)
    # No participant's request may read a design whole.
    monkeypatch.setattr(versions, "whole_design", None)
    second = Visitor(study).submit()
    assert "First title" in first.submit().html
    assert "Second title" in second.submit().html
    assert 'id="finished"' in first.finish().html
    assert 'id="finished"' in second.finish().html
