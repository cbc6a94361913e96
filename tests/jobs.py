"""The worker's part, played in the test's own process."""

from workspace.jobs import housekeeping, queue, starting


def run_jobs():
    while task := queue.take([queue.QUICK, queue.LONG, queue.UPKEEP], "test"):
        try:
            task.task.call(*task.args_kwargs["args"])
        finally:
            queue.settle(task, queue.Why.CRASHED)


def run_jobs_at_once():
    """No worker runs here, so a request that would wait for one does the job itself."""
    starting.wait_briefly = lambda job: run_jobs()


def run_upkeep():
    """One round of whatever upkeep is due."""
    housekeeping.queue_due_upkeep({})
    run_jobs()
