"""Participants without JavaScript who answer at random. They visit loopback only."""

import asyncio
import random
import re
import ssl
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from html import unescape
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

INPUT = re.compile(r"<input\b[^>]*>")
ATTRIBUTE = re.compile(r'\b(name|value)="([^"]*)"')
FINISHED = 'id="finished"'
MOST_PAGES = 50
Form = dict[str, str]


class Reply(NamedTuple):
    status: int
    location: str
    html: str


class Acknowledged(NamedTuple):
    """A form that the server answered by sending the participant on to `link`."""

    link: str
    form: Form
    first_sent: float
    answered: float


def fill_in(html: str) -> Form:
    offered: dict[str, list[str]] = {}
    for tag in INPUT.findall(html):
        if "name" in (attributes := dict(ATTRIBUTE.findall(tag))):
            offered.setdefault(attributes["name"], []).append(attributes.get("value", ""))
    return {name: unescape(random.choice(values)) for name, values in offered.items()}


def ask(port: int, path: str, body: str | None = None, length: int = 0) -> Reply:
    """Sends one GET, or a POST of `body`, which announces `length` bytes if that is given."""
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        kind = "application/x-www-form-urlencoded"
        headers = {"Content-Type": kind, "Content-Length": str(length or len(body or ""))}
        connection.request("GET" if body is None else "POST", path, body, headers)
        reply = connection.getresponse()
        return Reply(reply.status, reply.headers.get("Location", ""), reply.read().decode())


class Browser:
    def __init__(self, port: int, tls: ssl.SSLContext | None) -> None:
        self.port, self.tls = port, tls
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    def close(self) -> None:
        if self.streams:
            self.streams[1].transport.abort()
        self.streams = None

    async def send(self, path: str, form: Form | None) -> Reply:
        self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port, ssl=self.tls)
        reader, writer = self.streams
        body = urlencode(form or {})
        writer.write(
            f"{'GET' if form is None else 'POST'} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\n"
            "Content-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        status, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
        if headers.get("transfer-encoding") == "chunked":  # oTree's redirects, which have no body.
            content = await reader.readuntil(b"0\r\n\r\n")
        else:
            content = await reader.readexactly(int(headers["content-length"]))
        if headers.get("connection") == "close":
            self.close()
        target = urlsplit(headers.get("location", ""))._replace(scheme="", netloc="").geturl()
        return Reply(int(status.split()[1]), target, content.decode())


@dataclass
class Crowd:
    """With `patient`, each tries again after a failure, as a person would. Otherwise they give up."""

    port: int
    link: str
    patient: bool = False
    pause: float = 0
    tls: ssl.SSLContext | None = None
    finished: int = 0
    step_seconds: list[float] = field(default_factory=list)
    acknowledged: list[Acknowledged] = field(default_factory=list)
    failures: Counter[str] = field(default_factory=Counter)

    def run(self, at_once: int, total: int, until: Callable[[], bool] = lambda: False) -> "Crowd":
        waiting = iter(range(total))

        async def seat() -> None:
            while not until() and next(waiting, None) is not None:
                await self._take_part()

        async def fill_seats() -> None:
            await asyncio.wait_for(asyncio.gather(*(seat() for _ in range(at_once))), 600)

        start = time.perf_counter()
        with ThreadPoolExecutor(1) as thread:  # After a browser test, this thread has Playwright's loop.
            thread.submit(asyncio.run, fill_seats()).result()
        self.seconds = time.perf_counter() - start
        return self

    def percentile_ms(self, percent: int) -> float:
        return 1000 * sorted(self.step_seconds)[(len(self.step_seconds) - 1) * percent // 100]

    async def _take_part(self) -> None:
        browser = Browser(self.port, self.tls)
        try:
            path, html = await self._go(browser, self.link, None)
            for _ in range(MOST_PAGES):
                await asyncio.sleep(self.pause)
                start = time.perf_counter()
                path, html = await self._go(browser, path, fill_in(html))
                self.step_seconds.append(time.perf_counter() - start)
                if FINISHED in html:
                    self.finished += 1
                    return
            self.failures["no ending"] += 1
        except ConnectionAbortedError:
            pass
        finally:
            browser.close()

    async def _go(self, browser: Browser, path: str, form: Form | None) -> tuple[str, str]:
        first_sent = time.time()
        while (reply := await self._deliver(browser, path, form)).location:
            if form is not None:
                self.acknowledged.append(Acknowledged(reply.location, form, first_sent, time.time()))
            path, form = reply.location, None
        return path, reply.html

    async def _deliver(self, browser: Browser, path: str, form: Form | None) -> Reply:
        while True:
            try:
                if (reply := await browser.send(path, form)).status < 400:
                    return reply
                self.failures[f"HTTP {reply.status}"] += 1
                if reply.status == 503 and form is not None:
                    form = fill_in(reply.html)  # Only what the page kept is sent again.
            except (OSError, EOFError):
                self.failures["no reply"] += 1
                browser.close()
            if not self.patient:
                raise ConnectionAbortedError
            await asyncio.sleep(0.2)
