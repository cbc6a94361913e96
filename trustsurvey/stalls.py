"""Granian has no time limit on sending, so a paused download would keep its thread for ever."""

import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

# As long as nginx waits.
STALLED_AFTER_SECONDS = 60


def drop_stalled_clients(port: int) -> None:
    """Have Linux close a connection whose client takes nothing for a minute, once this process listens."""
    if sys.platform == "linux":
        threading.Thread(target=_limit_when_listening, args=(port,), daemon=True).start()


def _limit_when_listening(port: int) -> None:
    # Granian makes the socket out of Python's reach, and after it has loaded the application.
    while not any(_limit(int(each.name), port) for each in Path("/proc/self/fd").iterdir()):
        time.sleep(0.05)


def _limit(descriptor: int, port: int) -> bool:
    """Set the limit, which connections inherit, if this is the socket that listens on the port."""
    with suppress(OSError):
        found = socket.socket(fileno=descriptor)
        try:
            is_ours = found.family in (socket.AF_INET, socket.AF_INET6) and found.getsockname()[1] == port
            if (
                sys.platform == "linux"
                and is_ours
                and found.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN)
            ):
                found.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * STALLED_AFTER_SECONDS)
                return True
        finally:
            found.detach()
    return False
