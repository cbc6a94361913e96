import re

import pytest
from django.conf import settings
from ruamel.yaml import YAML

from stimuli.admin.frame import page_url
from stimuli.models import Collection, Passage
from surveys.models import Participant, Response
from tests.browsers import PHONE, assert_usable, continue_with_first_options, press, received, start
from tests.studies import example, published
from tests.surveys.cues.study import KINDS, STUDY

pytestmark = pytest.mark.django_db(transaction=True, databases="__all__")
SECRET_WORDS = (
    r"(?i)\b(no_cue|gold\w*|word_errors|scores_and_errors|predicted\w*|adequacy|qe|lowest|correct|\w+_shown|"
    r"\w+_check|\w+-wrong|p[1-4])\b"
)
# By group: the score that it may see, and whether it sees marks.
ALLOWED = {
    "no_cue": (None, False),
    "gold_scores": ("adequacy", False),
    "word_errors": (None, True),
    "scores_and_errors": ("adequacy", True),
    "predicted_scores": ("qe", False),
}


def test_every_group_finishes_the_example_and_learns_nothing_that_it_should_not(new_context, live_server):
    study, groups = example("quality-scores"), set()
    passages = YAML(typ="safe").load(settings.EXAMPLES / "quality-scores.yaml")["stimuli"]["passages"]
    for person in range(5):
        scripts = person != 4
        page = new_context(java_script_enabled=scripts).new_page()
        start(page, live_server, study)
        sent, group = received(page), Participant.objects.latest("pk").group
        score, marks = ALLOWED[group]
        press(page)
        for number, passage in enumerate(passages):
            text, references = sent(), passage["reference"].split("\n")
            assert not re.findall(SECRET_WORDS, text) and not any(line in text for line in references)
            numbers = [int(each) for each in re.findall(r'<meter[^>]*value="(\d+)"', text)]
            assert numbers == passage["translations"][0]["segment_scores"].get(score, [])
            assert ("cues/score" in text, "cues/errors" in text, "<mark" in text) == (
                bool(score),
                marks,
                marks,
            )
            page.set_viewport_size(PHONE if number % 2 else {"width": 1280, "height": 800})
            if scripts and number < 2:
                assert_usable(page)
            page.get_by_role("radio").nth(number).check()
            press(page)
            text = sent()
            assert not re.findall(SECRET_WORDS, text)
            assert [at for at, line in enumerate(references) if line in text] == [number] * (number < 3)
            if scripts and number == person:
                assert_usable(page)
            continue_with_first_options(page)
        assert page.locator("#finished").is_visible()
        groups.add(group)
    assert groups == set(ALLOWED)
    assert not Response.objects.filter(text_altered=True).exists()


@pytest.mark.parametrize("by_sentence", ["true", "false"])
def test_all_cues_together_fit_a_phone_and_pass_axe(new_context, live_server, by_sentence):
    cues = ", ".join(f"{{key: {kind}, kind: {kind}}}" for kind in KINDS)
    text = STUDY.replace("{key: aid, condition: aided, CUE}", cues).replace(
        "sentence: true", f"sentence: {by_sentence}"
    )
    page = new_context(viewport=PHONE).new_page()
    start(
        page,
        live_server,
        published(text.replace("segment_scores:", "scores: {qe: 50}\n              segment_scores:")),
    )
    assert page.locator("meter").count() == (2 if by_sentence == "true" else 1)
    assert_usable(page)


def test_the_owner_shares_the_viewer_with_a_stranger(admin_page, new_context, live_server, researcher):
    example("quality-scores")
    Collection.objects.update(owner=researcher)
    passage = Passage.objects.get(key="train")
    admin_page.goto(live_server.url + page_url(passage.collection, "passage", passage.pk))
    admin_page.get_by_role("link", name="Viewer").click()
    press(admin_page, "Make a link to share")
    assert_usable(admin_page)
    stranger = new_context(viewport=PHONE).new_page()
    stranger.goto(admin_page.locator("#link").input_value())
    assert stranger.locator(".text mark").all_inner_texts() == ["strong", "on", "on transplant us"]
    assert_usable(stranger)
    press(admin_page, "Revoke the link")
    assert stranger.reload().status == 404
