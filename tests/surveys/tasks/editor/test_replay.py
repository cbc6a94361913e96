import random

from hypothesis import given
from hypothesis import strategies as st

from surveys.events import Event, as_batches, merged
from surveys.tasks.editor.replay import replay
from surveys.tasks.editor.typist import Typist

TEXTS = st.text("aé😀𠮷\u0301日 \n", max_size=6)
EDITS = st.lists(st.tuples(st.integers(1, 2), st.integers(0, 30), st.integers(0, 4), TEXTS), max_size=25)


def units(text):
    return sum(2 if ord(character) > 0xFFFF else 1 for character in text)


@given(TEXTS, EDITS, st.integers(1, 2))
def test_edits_in_two_tabs_replay_to_the_text_of_the_tab_that_submitted(start, edits, submitter):
    texts = {1: start, 2: start}
    events = [Event(tab, "open", {"text": start}, tab) for tab in texts]
    for time, (tab, at, length, added) in enumerate(edits, 3):
        before, removed, after = texts[tab][:at], texts[tab][at : at + length], texts[tab][at + length :]
        events.append(Event(time, "edit", {"at": units(before), "removed": removed, "text": added}, tab))
        texts[tab] = before + added + after
    events.append(Event(99, "submit", {}, submitter))
    stored = [(each.sitting, each.start, each.events) for each in as_batches(events)]
    assert replay(merged(stored[::-1] + stored)) == texts[submitter]


@given(TEXTS, TEXTS, st.integers(0, 9))
def test_a_simulated_typist_leaves_a_log_that_replays(start, typed, erased):
    typist = Typist(start, random.Random(1))
    typist.erase(erased)
    typist.type(typed)
    events = typist.finish(12.5)
    assert replay(events) == start[: max(0, len(start) - erased)] + typed and events[-1].milliseconds == 12500


def test_a_log_with_an_edit_that_does_not_fit_gives_no_text():
    for at, removed in ((0, "x"), (3, ""), (-1, "")):
        edit = Event(1, "edit", {"at": at, "removed": removed, "text": "c"})
        assert replay([Event(0, "open", {"text": "ab"}), edit, Event(2, "submit", {})]) is None
