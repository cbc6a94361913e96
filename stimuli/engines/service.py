"""A decoder in a process of its own, so that a web worker never loads torch and never waits long."""

import contextlib
import json
import logging
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from analysis.errors import InputError
from stimuli.engines import Engine, engine_named

SECONDS_TO_START = 300
SECONDS_BEFORE_RESTART = 30
logger = logging.getLogger(__name__)


class Service:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._process: subprocess.Popen[str] | None = None
        self._failure, self._failed_at = "", -float(SECONDS_BEFORE_RESTART)
        self._queue = ThreadPoolExecutor(1)

    def complete(self, source: str, typed: str, seconds: float) -> str:
        """Return what follows `typed`. Raises TimeoutError after `seconds`, or InputError if it is broken."""
        answer = self._queue.submit(self._ask, source, typed)
        try:
            return answer.result(seconds)
        finally:
            answer.cancel()

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with contextlib.suppress(OSError), process:
                process.kill()

    def _ask(self, source: str, typed: str) -> str:
        if time.monotonic() - self._failed_at < SECONDS_BEFORE_RESTART:
            raise InputError(self._failure)
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        try:
            print(json.dumps([source, typed]), file=process.stdin, flush=True)
            reply = json.loads(process.stdout.readline())
        except (OSError, ValueError):
            reply = {"error": "Its process ended."}
        if "error" in reply:
            self.stop()
            self._failure = f"The engine {self.engine} failed. {reply['error']}"
            self._failed_at = time.monotonic()
            logger.error(self._failure)
            raise InputError(self._failure)
        return reply["text"]

    def _start(self) -> subprocess.Popen[str]:
        # It ends when its input does, so it never outlives this process.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(self.engine)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={"OMP_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        )


_services: dict[Engine, Service] = {}


def service_of(engine: Engine) -> Service:
    return _services.get(engine) or _services.setdefault(engine, Service(engine))


def _serve(engine: Engine) -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # Pages and answers come first.
    for line in sys.stdin:
        try:
            reply = {"text": engine.decoder().complete(*json.loads(line))}
        except InputError as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve(engine_named(sys.argv[1]))
