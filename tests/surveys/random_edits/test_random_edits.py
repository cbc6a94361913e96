"""Through any edits, publishing and answers, every label and every pooled mean is what people chose.

To search for longer: pytest tests/surveys/random_edits --hypothesis-profile=searching --hypothesis-seed=N
"""

import random

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.surveys.random_edits.machine import EDITS, LiveStudy


@pytest.mark.parametrize("by_file", [False, True])
def test_each_kind_of_edit_in_turn(researcher_client, researcher, tmp_path, by_file):
    """A few random runs would miss some kinds, and several edits at once hide each other's choice."""
    chance, live = random.Random(0), LiveStudy(researcher_client, researcher, tmp_path)
    try:
        live.open_the_study(chance)
        for kind in dict.fromkeys(EDITS):
            live.make_edit(kind, chance, by_file)
            live.publish("correct" if kind == "set_key" else "pool", by_command=by_file)
            live.take_part(chance)
    finally:
        live.teardown()


def test_every_label_and_pooled_mean_is_what_people_chose(researcher_client, researcher, tmp_path):
    run_state_machine_as_test(
        lambda: LiveStudy(researcher_client, researcher, tmp_path),
        settings=settings(
            max_examples=settings().max_examples // 15,
            stateful_step_count=12,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
