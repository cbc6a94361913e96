"""The worker's part, played in the test's own process."""

from workspace.jobs import housekeeping, queue


def run_jobs():
    while task := queue.take([queue.QUICK, queue.LONG, queue.UPKEEP], "test"):
        try:
            task.task.call(*task.args_kwargs["args"])
        finally:
            queue.settle(task, queue.Why.CRASHED)


def run_upkeep():
    """One round of whatever upkeep is due."""
    housekeeping.queue_due_upkeep({})
    run_jobs()
