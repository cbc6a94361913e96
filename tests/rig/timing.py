"""Timing commands in processes of their own, start-up included."""

import os
import subprocess
import sys
import time

from tests.rig import ROOT, print_table

MANAGE = ROOT / "manage.py"
Figures = tuple[float, float, float]


def python(*arguments: object) -> Figures:
    """Seconds, CPU seconds (workers included) and peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, cwd=ROOT)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed.")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def manage(*arguments: object) -> Figures:
    return python(MANAGE, *arguments)


def compare(title: str, ours: dict[str, Figures], others: dict[str, Figures]) -> None:
    print(f"\n{title}")
    print_table(
        ["Work", "Seconds (ratio)", "CPU seconds (ratio)", "Peak MB (ratio)"],
        (
            [name, *(f"{a:.1f} ({a / b:.2f})" for a, b in zip(figures, others[name], strict=True))]
            for name, figures in ours.items()
        ),
    )
