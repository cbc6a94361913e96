from surveys.participant.turns import SharedThreads


def test_a_busy_study_cannot_keep_another_from_the_threads(monkeypatch):
    threads = SharedThreads(2)
    assert [threads.take(study) for study in ("busy", "busy", "quiet")] == [True, True, False]
    threads.give_back("busy")
    assert [threads.take(study) for study in ("busy", "quiet")] == [False, True]
    threads.give_back("quiet")
    assert not threads.take("busy")
    monkeypatch.setattr("surveys.participant.turns.IN_USE_SECONDS", 0)
    assert threads.take("busy")
