"""The worker: three threads that hand jobs to processes, report on them, and keep house."""

import atexit
import contextlib
import logging
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from multiprocessing.connection import wait

from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import Q
from django_tasks_db.models import DBTaskResult

from workspace.jobs import housekeeping, pulses, queue
from workspace.jobs.process import JobProcess, prepare_forking
from workspace.jobs.queue import Why
from workspace.models import Job
from workspace.progress import Progress

# Beyond the places for long jobs, these are kept for jobs that have only just started.
QUICK_PLACES = 2
SECONDS_OF_A_QUICK_JOB = 8
SECONDS_TO_TIDY_UP = 5
SECONDS_BETWEEN_POLLS = 0.1
SECONDS_BETWEEN_REPORTS = 0.25
SECONDS_BETWEEN_HEARTBEATS = 4
SECONDS_BETWEEN_ROUNDS = 1.5
logger = logging.getLogger(__name__)


@dataclass
class TakenTask:
    """A task that this worker has taken."""

    task: DBTaskResult
    process: JobProcess | None = None
    started: float = field(default_factory=time.monotonic)
    why: Why = Why.CRASHED
    interrupted: float | None = None
    reported: Progress = field(default_factory=Progress)

    @property
    def attempt(self) -> uuid.UUID:
        return queue.attempt_of(self.task)

    def stop(self, why: Why) -> None:
        """Interrupt the job. If it is still there some seconds later, a further call kills it."""
        if self.process is None:
            return
        if self.interrupted is None:
            self.why, self.interrupted = why, time.monotonic()
            self.process.interrupt()
        elif time.monotonic() - self.interrupted > SECONDS_TO_TIDY_UP:
            self.process.kill()


class Worker:
    """Any number of workers may share a database. One ends with its process, and its jobs with it."""

    def __init__(self, long_jobs: int) -> None:
        self.id = uuid.uuid4().hex
        self.long_jobs = long_jobs
        # Replaced and never changed, since the reporting thread goes through it.
        self.runs: list[TakenTask] = []
        # Held while using a process, and never while waiting for the database.
        self.lock = threading.Lock()
        self.stopping = threading.Event()
        self.next_heartbeat = 0.0
        self.suspects: set[uuid.UUID] = set()
        self.next_looks: dict[str, float] = {}
        self.dispatcher = threading.Thread(target=self._dispatch_until_stopped, daemon=True)

    def start(self) -> None:
        prepare_forking()
        self.dispatcher.start()
        for step, pause in (
            (self._report, SECONDS_BETWEEN_REPORTS),
            (self._keep_house, SECONDS_BETWEEN_ROUNDS),
        ):
            threading.Thread(target=self._repeat, args=(step, pause), daemon=True).start()
        atexit.register(self.stop)

    def stop(self) -> None:
        """Stop the running jobs, and leave those that can be repeated to the next worker."""
        self.stopping.set()
        with self.lock:
            for run in self.runs:
                run.stop(Why.SHUT_DOWN)
        if self.runs:
            self.dispatcher.join(SECONDS_TO_TIDY_UP + 2)
        with self.lock:
            for run in self.runs:
                if run.process:
                    run.process.kill()

    def _repeat(self, step: Callable[[], None], pause: float) -> None:
        was_failing = False
        while not self.stopping.is_set():
            try:
                step()
            except Exception as error:
                if not was_failing:
                    is_bug = not isinstance(error, DatabaseError | OSError)
                    logger.warning("The job worker will try again after this: %s", error, exc_info=is_bug)
                was_failing = True
                connection.close()
                self.stopping.wait(1)
            else:
                was_failing = False
                self.stopping.wait(pause)

    def _dispatch_until_stopped(self) -> None:
        with contextlib.suppress(EOFError, OSError):  # The first job meets the same fault, and reports it.
            JobProcess(None).close()
        self._repeat(self._dispatch, 0)
        while self.runs:
            with self.lock:
                for run in self.runs:
                    run.stop(Why.SHUT_DOWN)
            self._wait_and_settle()

    def _dispatch(self) -> None:
        self._wait_and_settle()
        self._make_room()
        open_queues = self._open_queues()
        # Looking first spares an idle worker SQLite's write lock.
        if self.stopping.is_set() or not queue.has_ready(open_queues):
            return
        if task := queue.take(open_queues, self.id):
            run = TakenTask(task)
            self.runs = [*self.runs, run]
            run.process = JobProcess(task.pk)
            run.started = time.monotonic()

    def _wait_and_settle(self) -> None:
        if sentinels := [run.process.sentinel for run in self.runs if run.process]:
            wait(sentinels, SECONDS_BETWEEN_POLLS)
        else:
            time.sleep(SECONDS_BETWEEN_POLLS)
        for run in self.runs:
            with self.lock:
                if run.process and not run.process.is_alive():
                    run.process.close()
                    run.process = None
            if run.process is None:
                queue.settle(run.task, run.why)
                self.runs = [other for other in self.runs if other is not run]

    def _researchers_runs(self) -> list[TakenTask]:
        return [run for run in self.runs if run.task.queue_name != queue.UPKEEP]

    def _open_queues(self) -> list[str]:
        """Each kind of upkeep has a place of its own, so it neither waits for researchers nor delays them."""
        taken = len(self._researchers_runs())
        names = [queue.UPKEEP]
        if taken < self.long_jobs + QUICK_PLACES:
            names.append(queue.QUICK)
        if taken < self.long_jobs:
            names.append(queue.LONG)
        return names

    def _make_room(self) -> None:
        """A job that overstays a quick place waits for a long one, unless it cannot be started again."""
        for run in self._researchers_runs()[self.long_jobs :]:
            if time.monotonic() - run.started > SECONDS_OF_A_QUICK_JOB:
                job = Job.objects.filter(attempt=run.attempt, repeatable=True, stage=Job.Stage.WORKING)
                if job.exists():
                    with self.lock:
                        run.stop(Why.MADE_ROOM)

    def _report(self) -> None:
        """On SQLite this thread writes nothing to the database, so no transaction holds it up."""
        is_heartbeat = time.monotonic() >= self.next_heartbeat
        for run in self.runs:
            with self.lock:
                progress = run.process.progress() if run.process else run.reported
            if is_heartbeat or progress != run.reported:
                pulses.beat(run.attempt, progress)
                run.reported = progress
            if run.interrupted is not None or self._is_unwanted(run):
                why = Why.CANCELLED if pulses.is_cancelled(run.attempt) else Why.CRASHED
                with self.lock:
                    run.stop(why)
        if is_heartbeat:
            pulses.announce_worker()
            self.next_heartbeat = time.monotonic() + SECONDS_BETWEEN_HEARTBEATS

    def _is_unwanted(self, run: TakenTask) -> bool:
        """Whether the job was cancelled, deleted or taken from this worker, or has read erased data."""
        job = Job.objects.filter(attempt=run.attempt)
        if pulses.is_cancelled(run.attempt) and job.filter(stage=Job.Stage.WORKING).exists():
            return True
        return not job.exclude(Q(state=Job.State.CANCELLED) | Q(outdated=True, method="GET")).exists()

    def _keep_house(self) -> None:
        silent = housekeeping.silent_tasks(self.id)
        for task in silent:
            # Twice in a row, since after an outage the other worker needs a moment to be heard again.
            if task.pk in self.suspects:
                queue.settle(task, Why.CRASHED)
        self.suspects = {task.pk for task in silent}
        housekeeping.delete_expired()
        housekeeping.delete_scratch()
        housekeeping.queue_due_upkeep(self.next_looks)
