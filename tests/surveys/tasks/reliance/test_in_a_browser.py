import re

import pytest

from surveys.models import Participant
from tests.browsers import PHONE, assert_usable, continue_with_first_options, press, received, start
from tests.studies import example
from tests.surveys.exporting.helpers import exported

pytestmark = pytest.mark.django_db(transaction=True, databases="__all__")
SECRET_WORDS = (
    r"(?i)\b((in)?adequate|harm|gold|right|correct|qe|traffic_light|round_trip|\w+_by_item|\w+_in_blocks|"
    r"(un)?aided\w*|\w+_shown|n\d\d?)\b"
)


def test_every_group_finishes_the_example_and_never_gets_the_gold_label(new_context, live_server):
    study, clicked = example("reliance"), {}
    items = {item.passage.source: item.key for item in study.blocks.last().items.all()}
    for person in range(4):
        scripts = person != 3
        page = new_context(
            java_script_enabled=scripts, **({"viewport": PHONE} if person % 2 == 0 else {})
        ).new_page()
        start(page, live_server, study)
        sent, group = received(page), Participant.objects.latest("pk").group
        continue_with_first_options(page)
        answers, cued = clicked.setdefault(group, {}), []
        for number in range(24):
            text = sent()
            assert not re.findall(SECRET_WORDS, text)
            (item,) = {key for source, key in items.items() if source in text}
            aided = f"{item}_unaided_rely" in answers
            assert ("Estimated quality" in text, "Translated back" in text) == (
                aided and group.startswith("light"),
                aided and group.startswith("back"),
            )
            if scripts and aided not in cued:
                assert_usable(page)
            if number == person == 0:
                press(page)
                assert page.get_by_role("alert").get_by_role("link").count() == 2
                assert_usable(page)
                sent()
            cued.append(aided)
            decision, confidence = number % 3 == 0, str(number % 5 + 1)
            page.check(f"[name=decision][value='{decision:d}']")
            page.check(f"[name=confidence][value='{confidence}']")
            name = f"{item}_{'aided' if aided else 'unaided'}"
            answers |= {f"{name}_rely": f"{decision:d}", f"{name}_confidence": confidence}
            press(page)
        assert cued == ([False, True] * 12 if group.endswith("by_item") else [False] * 12 + [True] * 12)
        assert page.locator("#finished").is_visible()
    stored = {row["group"]: {name: row[name] for name in answers} for row in exported(study, "wide")}
    assert len(clicked) == 4 and stored == clicked
