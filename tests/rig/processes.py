"""Starting, measuring and ending the processes that a benchmark owns. Linux only."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition: Callable[[], object], what: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.02)


class Service:
    """A command that listens on a loopback port, with all its descendants."""

    def __init__(self, command: Sequence[object], port: int, log: Path, **options: Any) -> None:
        self.command, self.port, self.log, self.options = [str(part) for part in command], port, log, options

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **self.options)
        wait_until(lambda: self.process.poll() is not None or self.is_ready(), self.command[0])
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.command[0]} did not start:\n{self.log.read_text()}")

    def is_ready(self) -> bool:
        return is_listening(self.port)

    def kill(self) -> None:
        """`kill -9` for every process, so that none can tidy up."""
        if self.process.poll() is not None:
            return
        self.process.send_signal(signal.SIGSTOP)  # Or it could start another while we list them.
        for pid in (family := self.family()):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.wait()
        wait_until(lambda: not family.keys() & _living().keys(), "killed processes to end")

    def family(self) -> dict[int, list[str]]:
        living = _living()
        pids = [self.process.pid] if self.process.pid in living else []
        for pid in pids:
            pids.extend(child for child, stat in living.items() if int(stat[1]) == pid)
        return {pid: living[pid] for pid in pids}

    def cpu_seconds(self) -> float:
        ticks = sum(int(field) for stat in self.family().values() for field in stat[11:15])
        return ticks / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        """The sum of PSS, in which memory that the processes share counts once."""
        kilobytes = 0
        for pid in self.family():
            with contextlib.suppress(OSError):
                sizes = Path(f"/proc/{pid}/smaps_rollup").read_text()
                kilobytes += sum(map(int, re.findall(r"^Pss: +(\d+)", sizes, re.MULTILINE)))
        return kilobytes / 1024

    def limit(self, option: str) -> None:
        """Sets a resource limit, written as for prlimit(1), on the running processes."""
        account = {name: self.options[name] for name in ("user", "group") if name in self.options}
        for pid in self.family():
            subprocess.run(["prlimit", f"--pid={pid}", option], stderr=subprocess.DEVNULL, **account)


def _living() -> dict[int, list[str]]:
    """The fields of /proc/PID/stat that follow the name."""
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            stats[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()
    return {pid: stat for pid, stat in stats.items() if stat and (stat[0] != "Z" or int(stat[17]) > 1)}
