import pytest
from django.core.management import call_command
from scipy import stats

from stimuli.models import Translation
from surveys.review.publishing import publish
from tests.browsers import press, start
from tests.csvfiles import rows_of
from tests.studies import draft

pytestmark = pytest.mark.django_db(transaction=True, databases="__all__")
STUDY = """
    format: 1
    slug: arabic
    title: Translations from Arabic
    consent: Agree?
    conditions: [{key: faithful}, {key: unfaithful}]
    blocks:
      - key: main
        stages:
          - key: rate
            show_source: true
            show_translation: true
            questions: [{key: trust, text: Trust?, options: [One, Two, Three, Four, Five]}]
    comparisons: [{key: trust_by_group, score: trust}]
"""


def test_a_study_of_imported_translations_is_taken_and_analyzed(
    real_data, new_context, live_server, tmp_path
):
    path = real_data / "believability" / "segments.csv.gz"
    call_command("import_stimuli", str(path), collection="believability", verbosity=0)
    translation_of = {row["source"].strip(): row["mt"].strip() for row in rows_of(path)}

    study = draft(STUDY)
    block = study.blocks.get()
    fluent = Translation.objects.filter(passage__source_language="ar", fluency__gte=75)
    for condition, bounds in zip(study.conditions.all(), [(90, 100), (0, 40)], strict=True):
        for translation in fluent.filter(adequacy__range=bounds)[:2]:
            block.items.create(
                key=f"s{translation.pk}",
                passage=translation.passage,
                translation=translation,
                item_set=condition.key,
            )
        study.groups.create(key=condition.key).runs.create(
            block=block, condition=condition, item_set=condition.key
        )
    publish(study)

    means = {"faithful": [], "unfaithful": []}
    for ratings in ([1, 2], [5, 5], [3, 4], [2, 2], [4, 5], [1, 4]):
        page = new_context().new_page()
        start(page, live_server, study)
        for rating in ratings:
            source = page.locator(".source p[lang=ar]")
            assert source.evaluate("text => getComputedStyle(text).direction") == "rtl"
            assert page.text_content(".translation p") == translation_of[source.text_content()]
            page.get_by_role("radio").nth(rating - 1).check()
            press(page)
        means[study.participants.last().group].append(sum(ratings) / 2)

    call_command("analyze", "arabic", out=tmp_path)
    result = rows_of(tmp_path / "tests.csv")[0]
    expected = stats.ttest_ind(means["faithful"], means["unfaithful"], equal_var=False)
    assert (float(result["statistic"]), float(result["p"])) == pytest.approx(tuple(expected), abs=1e-6)
