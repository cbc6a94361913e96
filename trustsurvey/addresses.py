"""Visitors' network addresses. They are counted in memory, and never stored or logged."""

import contextlib
import ipaddress
import time
from collections import Counter

from django.conf import settings
from django.http import HttpRequest


def client_address(request: HttpRequest) -> str:
    """The address that the outermost of our proxies heard from, or the peer's if there is no proxy."""
    peer = request.META.get("REMOTE_ADDR", "")
    chain = [*request.META.get("HTTP_X_FORWARDED_FOR", "").split(","), peer]
    # Each proxy appends the address that it heard from. Whatever comes before ours, the client made up.
    trusted = chain[-settings.PROXIES - 1 :]
    return trusted[0].strip() or peer


def minute_now() -> int:
    return int(time.time() // 60)


class PerMinute:
    """Counts by address in this process, and forgets everything when the clock's minute turns."""

    def __init__(self) -> None:
        self.minute, self.counts = 0, Counter[str]()

    def count(self, address: str) -> int:
        """Counts one more visit from the address, and returns its number of visits this minute."""
        if (minute := minute_now()) != self.minute:
            self.minute, self.counts = minute, Counter()
        if ":" in address and "." not in address:
            with contextlib.suppress(ValueError):  # One IPv6 customer has a whole network of addresses.
                address = str(ipaddress.ip_network((address, 64), strict=False))
        self.counts[address] += 1
        return self.counts[address]
