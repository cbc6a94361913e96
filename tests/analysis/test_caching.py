import random
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from analysis.caching import Cache, bytes_held


def test_the_least_recently_used_value_goes_first():
    made = []

    @Cache(35_000).keep
    def block(name):
        made.append(name)
        return bytes(10_000)

    for name in "abcadab":
        block(name)
    assert made == list("abcdb")


def test_a_value_over_the_limit_is_kept_alone():
    cache = Cache(1000)
    block = cache.keep(lambda size: bytearray(size))
    small = block(10)
    assert block(5000) is block(5000)
    assert block(10) is not small
    assert cache.bytes < 1000


def test_memory_stays_near_the_limit_whatever_is_kept():
    chance = random.Random(0)
    kept = Cache(200_000).keep(lambda key, count: {"rows": [[f"{key} {at}"] for at in range(count)]})
    tracemalloc.start()
    try:
        for number in range(300):
            kept(f"{number}" * chance.randrange(300), count=chance.randrange(50))
        in_use, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert 120_000 < in_use < 260_000


def test_a_shared_object_counts_once():
    assert 100_000 < bytes_held([bytes(100_000)] * 50) < 101_000


def test_a_slow_value_is_made_once_and_delays_no_other():
    begun, may_end, made = threading.Event(), threading.Event(), []

    @Cache(10_000).keep
    def value(name):
        made.append(name)
        if name == "slow":
            begun.set()
            assert may_end.wait(30)
        return name

    with ThreadPoolExecutor(3) as pool:
        waiting = [pool.submit(value, "slow") for _ in range(3)]
        assert begun.wait(30)
        assert value("quick") == "quick"
        may_end.set()
    assert [each.result() for each in waiting] == ["slow"] * 3
    assert made == ["slow", "quick"]


def test_a_failure_is_not_kept():
    outcomes = iter([0, 1])
    inverse = Cache(1000).keep(lambda: 1 / next(outcomes))
    with pytest.raises(ZeroDivisionError):
        inverse()
    assert inverse() == 1
