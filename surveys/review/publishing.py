"""Storing a reviewed draft as the study's current version. All slow work comes before the write lock."""

from collections.abc import Callable
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from analysis.errors import InputError
from analysis.wording import counted
from surveys.models import Study, Version
from surveys.records.tallies import lock_tallies, prepare_tallies
from surveys.recruiting.launching import STATE_CHANGES
from surveys.recruiting.log import log
from surveys.review.candidates import Candidate
from surveys.review.stakes import ChoiceNeededError, Stakes, versions_taken


class PoolingChoice(NamedTuple):
    """What becomes of the participants so far."""

    pool: bool = False
    afresh: bool = False
    # Whether the draft's right answers apply to them too.
    correct_keys: bool = False


def publish(
    study: Study,
    *,
    user: User | None = None,
    pool: bool = False,
    afresh: bool = False,
    correct_keys: bool = False,
    and_open: bool = True,
) -> Version:
    """Store the draft as the current version, unless nothing has changed, and return that version.

    A draft with errors raises InputError. So does a change to what real participants saw, unless `pool` or
    `afresh` says what becomes of their answers.
    """
    publication = Publication(Candidate(study), PoolingChoice(pool, afresh, correct_keys))
    return publication.store(study, user, and_open=and_open)


class Publication:
    """Making one does the slow work and refuses what cannot be published. It stores nothing."""

    def __init__(self, candidate: Candidate, choice: PoolingChoice) -> None:
        if choice.pool and choice.afresh:
            raise InputError("Choose either to pool or to start afresh.")
        candidate.refuse_if_faulty()
        self.candidate, self.choice = candidate, choice
        self.stakes = stakes = Stakes(candidate)
        if not choice.afresh and stakes.seen and not choice.pool:
            raise ChoiceNeededError(stakes)
        has_news = candidate.has_news
        is_repeat = candidate.cohort > 1 and not has_news and not stakes.taken
        self.starts_afresh = choice.afresh and candidate.current is not None and not is_repeat
        self.corrects_keys = choice.correct_keys and not choice.afresh and bool(stakes.keys)
        self._adds_version = has_news or self.starts_afresh or self.corrects_keys
        # Packing is slow, so it is done here and not under the lock.
        self._packed_json = candidate.packed_json if self._adds_version else ""

    def store(
        self, study: Study, user: User | None, *, and_open: bool, last: Callable[[], None] = lambda: None
    ) -> Version:
        """Return the current version. `last` is called at the end of the transaction."""
        with transaction.atomic():
            study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
            before, state_before = study.current_version, study.state
            self._refuse_if_overtaken(study)
            version = self._add_version(study, user) if before is None or self._adds_version else before
            study.current_version = version
            if and_open:
                study.state = Study.State.OPEN
            study.save(update_fields=["current_version", "state"])
            # The log of a study that a command made starts empty.
            if user or before:
                if version != before:
                    log(study, user, self._in_words(version))
                if study.state != state_before:
                    log(study, user, STATE_CHANGES[study.state])
            last()
        return version

    def _refuse_if_overtaken(self, study: Study) -> None:
        current = study.current_version
        if current != self.candidate.current:
            raise InputError(f"Nothing was published, because {current} was published meanwhile.")
        if current is None or not self._adds_version:
            return
        # From here nobody joins until the new version is current.
        lock_tallies(study, current.cohort)
        if self.starts_afresh or versions_taken(current) <= self.stakes.taken:
            return
        # Someone is the first to take a version. That is rare enough to compare again under the lock.
        stakes = Stakes(self.candidate)
        if stakes.seen and not self.choice.pool:
            raise ChoiceNeededError(stakes)

    def _add_version(self, study: Study, user: User | None) -> Version:
        candidate, before = self.candidate, self.candidate.current
        cohort = candidate.cohort + 1 if before is None or self.starts_afresh else candidate.cohort
        prepare_tallies(study, cohort, candidate.review.design.groups)
        return Version.objects.create(
            study=study,
            number=before.number + 1 if before else 1,
            cohort=cohort,
            digest=candidate.encoded.digest,
            design_json=self._packed_json,
            document_json=candidate.document_json.decode(),
            targets=candidate.targets_afresh if self.starts_afresh else candidate.targets,
            refill=candidate.refill,
            corrects_keys=self.corrects_keys,
            published_by=user,
        )

    def _in_words(self, version: Version) -> str:
        if self.starts_afresh:
            return f"Started afresh with {version}"
        words = f"Published {version}"
        if seen := self.stakes.seen:
            words += f", and chose to pool it with earlier answers across {counted(len(seen), 'change')}"
        if self.corrects_keys:
            words += ". Its right answers also apply to earlier participants"
        return words
