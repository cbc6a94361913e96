"""What a piece of work costs: CPU time, queries, and its longest hold on SQLite's write lock."""

import cProfile
import gc
import os
import pstats
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from unittest.mock import patch

from django.db import DEFAULT_DB_ALIAS, connections

from tests.rig import ROOT

# After the clone's path: any file but those of a virtual environment.
OWN = r".(?!\.)"
WRITES = ("INSERT", "UPDATE", "DELETE")


def cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


@dataclass
class Cost:
    seconds: float = 0
    # The seconds that were left to no job. A command has no request.
    in_request: float | None = None
    # The CPU seconds of the longest transaction, or of the longest write outside any.
    locked: float = 0
    queries: int = 0

    def note_query(
        self, execute: Callable[..., object], sql: str, values: object, many: bool, context: object
    ) -> object:
        self.queries += 1
        start = time.process_time()
        result = execute(sql, values, many, context)
        if sql.startswith(WRITES):
            self.locked = max(self.locked, time.process_time() - start)
        return result


@contextmanager
def _watched(cost: Cost) -> Iterator[None]:
    writer, began = connections[DEFAULT_DB_ALIAS], cpu_seconds()
    set_autocommit = writer.set_autocommit

    # An outermost `atomic` turns autocommit off as it takes the lock, and on once it has let go.
    def note_transaction(autocommit: bool, **options: bool) -> None:
        nonlocal began
        if autocommit:
            cost.locked = max(cost.locked, cpu_seconds() - began)
        began = cpu_seconds()
        set_autocommit(autocommit, **options)

    with ExitStack() as watchers:
        watchers.enter_context(patch.object(writer, "set_autocommit", note_transaction))
        for each in connections.all():
            watchers.enter_context(each.execute_wrapper(cost.note_query))
        yield


class Meter:
    """The rows of one shape at one size."""

    def __init__(self, only: Sequence[str], *, profiles: bool) -> None:
        self.only, self.profiles = only, profiles
        self.costs: dict[str, Cost] = {}
        self.failed: list[str] = []

    def fail(self, name: str, reason: str) -> None:
        """A refusal is quick, so its time would mislead."""
        print(f"{name}: {reason}", flush=True)
        self.failed.append(name)
        self.costs.pop(name, None)

    def wants(self, name: str) -> bool:
        return not self.only or any(fnmatchcase(name, pattern) for pattern in self.only)

    @contextmanager
    def timing(self, name: str) -> Iterator[Cost]:
        cost, profile = Cost(), cProfile.Profile()
        is_profiled = self.profiles and self.wants(name)
        # What earlier work left behind is not this work's cost. Freezing the rest keeps this quick.
        gc.collect()
        gc.freeze()
        with _watched(cost), ExitStack() as profiling:
            if is_profiled:
                profiling.enter_context(profile)
            start = cpu_seconds()
            yield cost
            cost.seconds = cpu_seconds() - start
        if self.wants(name):
            self.costs[name] = cost
        if is_profiled:
            print(f"\n{name}")
            pstats.Stats(profile).sort_stats("cumulative").print_stats(re.escape(str(ROOT)) + OWN, 40)
