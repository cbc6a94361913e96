"""Which measures are missing from a study's results, going by the cache."""

from collections import Counter

from analysis.wording import counted, listed
from surveys.measures.people import read_trials
from surveys.models import Measured, Participant, Study


def gaps_in_measures(study: Study, simulated: bool) -> list[str]:
    """Return a sentence for each reason why finishers lack a measure. Call it after reading their data."""
    if study.current_version is None:
        return []
    rows = Measured.objects.filter(
        participant__study=study,
        participant__version__cohort=study.current_version.cohort,
        participant__origin__in=[Participant.Origin.SIMULATED] if simulated else Participant.REAL_ORIGINS,
        participant__status=Participant.Status.COMPLETE,
        retry_at__isnull=False,
    )
    failed: Counter[tuple[str, str]] = Counter()
    awaited_names: set[str] = set()
    awaiting = 0
    for stored in rows.values_list("trials", flat=True).iterator():
        trials = read_trials(stored).values()
        failed.update({failure for trial in trials for failure in trial.failures.items()})
        awaited = {name for trial in trials for name in trial.pending if name not in trial.failures}
        awaited_names |= awaited
        awaiting += bool(awaited)
    sentences = [
        f"“{name}” could not be worked out for {counted(count, 'finisher')}, and is empty there. {reason}"
        for (name, reason), count in sorted(failed.items())
    ]
    if awaiting:
        names = listed([f"“{name}”" for name in sorted(awaited_names)])
        whom = counted(awaiting, "finisher")
        sentences.append(f"Still being worked out for {whom}, in the background: {names}. Ask again later.")
    return sentences
