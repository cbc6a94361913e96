import html
import re

import pytest
from django.conf import settings
from ruamel.yaml import YAML

from tests.studies import example, published
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db
SECRET_WORDS = (
    r"(?i)\b(control|disfluent|misleading|good|fluent|garbled|reversed|gist|t4|maternity-ward|staged)\b"
)
SHOWN_IN_FOURTH = {"control": "fluent", "disfluent": "garbled", "misleading": "reversed"}


@pytest.fixture
def walks():
    """By group, everything that a participant's browser gets before the finished page."""
    study, pages = example(), {}
    for _ in SHOWN_IN_FOURTH:
        visitor, seen = Visitor(study), []
        while 'id="finished"' not in visitor.html:
            seen.append(html.unescape(f"{visitor.url} {visitor.response.headers.values()} {visitor.html}"))
            visitor.submit()
        pages[visitor.participant.group] = seen
    return pages


def test_nothing_names_a_condition_label_or_key_before_the_debrief(walks):
    assets = [(settings.ASSETS / "static" / name).read_text() for name in ("survey.css", "survey.js")]
    for text in [*assets, *(page.replace("Cache-Control", "") for pages in walks.values() for page in pages)]:
        assert not re.findall(SECRET_WORDS, text)


def test_each_page_holds_only_the_texts_that_it_shows(walks):
    passages = YAML(typ="safe").load(settings.EXAMPLES / "trust-survey.yaml")["stimuli"]["passages"]
    for group, pages in walks.items():
        for number, passage in enumerate(passages):
            alone, revealed = 2 + 2 * number, 3 + 2 * number
            assert [at for at, page in enumerate(pages) if passage["reference"] in page] == [revealed]
            for translation in passage["translations"]:
                is_theirs = number != 3 or translation["system"] == SHOWN_IN_FOURTH[group]
                found = [at for at, page in enumerate(pages) if translation["text"] in page]
                assert found == ([alone, revealed] if is_theirs else [])


def test_groups_get_the_same_markup_apart_from_the_translation(walks):
    def markup(page):
        return re.sub(r'data-text=".*?</p>', "", page[page.index("<!doctype") :], count=1)

    assert len({tuple(map(markup, pages[1:])) for pages in walks.values()}) == 1


def test_markup_in_a_researchers_text_stays_text():
    attack = "<script>alert(1)</script> [x](javascript:alert(1)) ![y](https://example.org/y.png) **bold**"
    visitor = Visitor(
        published(f"""
            format: 1
            slug: markup
            title: "{attack}"
            consent: "{attack}"
            blocks:
              - key: only
                stages:
                  - key: one
                    instructions: "{attack}"
                    questions: [{{key: pick, text: "{attack}", hint: "{attack}", options: ["{attack}", b]}}]
        """)
    )
    for page in (visitor.html, visitor.submit().html, visitor.submit(q1="").html):
        assert "<strong>bold</strong>" in page
        assert not re.search(r'<script>|<img|href="javascript', page)
