"""A loopback proxy between the browsers and the live server, which misbehaves on request.

    with network.drop_reply("POST /p/[^/]+/$"):
        tab.click(tab.button("Continue"))
        tab.sees("could not be sent")

A pattern is searched for in "METHOD /path?query". A fault lasts until its `with` block ends, it is lifted,
or it has struck `times` times.
"""

import contextlib
import http.client
import re
import socket
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import urlsplit

from tests.rig.processes import wait_until

# A browser silently repeats a request whose connection just closes, so a lost reply is a malformed one.
# WebKit accepts two lengths, and for a bad status line Firefox shows no error page.
TWO_LENGTHS = b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n"
BAD_STATUS = TWO_LENGTHS.replace(b"200 OK", b"broken")
OWN_HEADERS = {"connection", "content-length", "transfer-encoding", "accept-encoding"}


@dataclass
class Reply:
    status: int
    headers: list[tuple[str, str]] = field(default_factory=list)
    body: bytes = b""

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key.lower() == name.lower()), "")


@dataclass
class Exchange:
    method: str
    host: str
    path: str
    body: bytes
    reply: Reply | None = None  # As the server gave it, whether or not it reached the browser.

    def matches(self, pattern: str, containing: str = "") -> bool:
        return bool(re.search(pattern, f"{self.method} {self.path}")) and containing.encode() in self.body


Forward = Callable[[], Reply]


@dataclass
class Fault:
    """`act` gets the fault and a function that asks the server. It returns a reply, or None for none."""

    act: Callable[["Fault", Forward], Reply | None]
    pattern: str = ""
    containing: str = ""
    times: int | None = None
    struck: list[Exchange] = field(default_factory=list)
    lifted: threading.Event = field(default_factory=threading.Event)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.lift()

    def lift(self) -> None:
        """Ends the fault, and lets through whatever it is holding."""
        self.lifted.set()

    def wait(self) -> Exchange:
        """Waits for the first request that the fault strikes."""
        wait_until(lambda: self.struck, f"a request like {self.pattern!r}", 60)
        return self.struck[0]

    def applies_to(self, exchange: Exchange) -> bool:
        is_spent = self.lifted.is_set() or len(self.struck) == self.times
        return not is_spent and exchange.matches(self.pattern, self.containing)


class Network:
    """Each fault also takes `times`, and `containing` for a text that the request's body must have."""

    def __init__(self, server_url: str) -> None:
        self.exchanges: list[Exchange] = []
        # By host, what changes a reply on its way to that browser.
        self.rewriters: dict[str, Callable[[Reply], Reply]] = {}
        self._server = urlsplit(server_url).netloc
        self._faults: list[Fault] = []
        self._lock = threading.Lock()
        self._at_server = 0
        self._listener = _Listener(("127.0.0.1", 0), _Handler)
        self._listener.network = self
        self.port = self._listener.server_port

    def __enter__(self) -> Self:
        threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server = None
        self.restore()
        self._listener.shutdown()
        self._listener.server_close()
        # The test's tables are emptied next.
        wait_until(lambda: not self._at_server, "the server to answer")

    def cut(self) -> Fault:
        return self.drop_request("")

    def drop_request(self, pattern: str, **which) -> Fault:
        """The server never hears of it."""
        return self._add(lambda fault, forward: None, pattern, **which)

    def drop_reply(self, pattern: str, **which) -> Fault:
        """The server acts, and the browser never hears of it."""

        def act(fault: Fault, forward: Forward) -> None:
            forward()

        return self._add(act, pattern, **which)

    def hold_request(self, pattern: str, seconds: float | None = None, **which) -> Fault:
        """Delays it by `seconds`, or hangs until the fault is lifted."""

        def act(fault: Fault, forward: Forward) -> Reply:
            fault.lifted.wait(seconds)
            return forward()

        return self._add(act, pattern, **which)

    def hold_reply(self, pattern: str, seconds: float | None = None, **which) -> Fault:
        """The server acts at once. Its reply is delayed by `seconds`, or hangs until the fault is lifted."""

        def act(fault: Fault, forward: Forward) -> Reply:
            reply = forward()
            fault.lifted.wait(seconds)
            return reply

        return self._add(act, pattern, **which)

    def repeat(self, pattern: str, **which) -> Fault:
        """The server gets the request twice, and the browser gets the second reply."""

        def act(fault: Fault, forward: Forward) -> Reply:
            forward()
            return forward()

        return self._add(act, pattern, **which)

    def refuse(self, pattern: str, status: int, **which) -> Fault:
        """Answers in the server's place, as a gateway does."""
        reply = Reply(status, [("Content-Type", "text/plain")], b"Refused on the way.")
        return self._add(lambda fault, forward: reply, pattern, **which)

    def restore(self) -> None:
        """Lifts every fault."""
        for fault in self._faults:
            fault.lift()

    def answered(self, pattern: str = "", containing: str = "") -> list[Exchange]:
        return [each for each in list(self.exchanges) if each.reply and each.matches(pattern, containing)]

    def wait_for(self, pattern: str, containing: str = "") -> Exchange:
        """Waits until the server has answered such a request, at any time in this test."""
        wait_until(lambda: self.answered(pattern, containing), f"a request like {pattern!r} {containing}", 60)
        return self.answered(pattern, containing)[-1]

    def _add(self, act, pattern: str, **which) -> Fault:
        self._faults.append(fault := Fault(act, pattern, **which))
        return fault

    def carry(self, exchange: Exchange, headers: dict[str, str]) -> Reply | None:
        with self._lock:
            self.exchanges.append(exchange)
            fault = next((each for each in reversed(self._faults) if each.applies_to(exchange)), None)
            if fault:
                fault.struck.append(exchange)

        def forward() -> Reply:
            exchange.reply = self._ask_server(exchange, headers)
            return exchange.reply

        reply = fault.act(fault, forward) if fault else forward()
        rewrite = self.rewriters.get(exchange.host)
        return rewrite(reply) if reply and rewrite else reply

    def _ask_server(self, exchange: Exchange, headers: dict[str, str]) -> Reply:
        with self._lock:
            if not (server := self._server):
                raise ConnectionAbortedError("The test is over.")
            self._at_server += 1
        try:
            with contextlib.closing(http.client.HTTPConnection(server)) as connection:
                connection.request(exchange.method, exchange.path, exchange.body or None, headers)
                response = connection.getresponse()
                return Reply(response.status, response.getheaders(), response.read())
        finally:
            with self._lock:
                self._at_server -= 1


class _Listener(ThreadingHTTPServer):
    request_queue_size = socket.SOMAXCONN
    network: Network


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # The browser may have moved on.
            self.handle_one_request()

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name: value for name, value in self.headers.items() if name.lower() not in OWN_HEADERS}
        exchange = Exchange(self.command, self.headers["Host"], self.path, body)
        reply = self.server.network.carry(exchange, {**headers, "Connection": "close"})
        if reply is None:
            self.wfile.write(TWO_LENGTHS if "Firefox" in self.headers["User-Agent"] else BAD_STATUS)
            return
        self.send_response_only(reply.status)
        for name, value in reply.headers:
            if name.lower() not in OWN_HEADERS:
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(reply.body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(reply.body)

    do_POST = do_HEAD = do_GET
