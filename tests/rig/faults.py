"""Faults that strike a site while a crowd takes its study."""

import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from tests.rig.crowd import Crowd
from tests.rig.processes import Service, wait_until
from tests.rig.services import LINK, Nginx, Site


class Load(NamedTuple):
    participants: int
    at_once: int
    strikes: int
    pause: float = 0


def endure(crowd: Crowd, load: Load, strike: Callable[[Crowd], None]) -> Crowd:
    """Strikes at even intervals while the crowd takes the study."""
    crowd.pause = load.pause
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(crowd.run, load.at_once, load.participants)
        try:
            for number in range(1, load.strikes + 1):
                due = 12 * load.participants * number // (load.strikes + 2)
                wait_until(lambda due=due: len(crowd.acknowledged) >= due, "the crowd")
                strike(crowd)
            return running.result(300)
        finally:
            crowd.patient = False


def until_felt(crowd: Crowd) -> None:
    before = crowd.failures.total()
    wait_until(lambda: crowd.failures.total() > before + 10, "participants to meet the fault")


def killed_server(site: Site, load: Load) -> Crowd:
    with site.server() as server:
        return endure(Crowd(server.port, LINK, patient=True), load, lambda crowd: _restart(server, crowd))


def crashed_database(site: Site, load: Load) -> Crowd:
    with site.server() as server:
        return endure(
            Crowd(server.port, LINK, patient=True), load, lambda crowd: _restart(site.database, crowd)
        )


def _restart(service: Service, crowd: Crowd) -> None:
    service.kill()
    until_felt(crowd)
    service.start()


def full_disk(site: Site, load: Load) -> Crowd:
    """A limit on file size stands in for the disk. It cuts one write short, and refuses the rest."""

    def strike(crowd: Crowd) -> None:
        writer = site.database or server
        writer.limit("--fsize=100001:")
        until_felt(crowd)
        writer.limit("--fsize=unlimited:")
        if writer is site.database:  # PostgreSQL stops when it cannot write its log.
            writer.kill()
            writer.start()

    with site.server() as server:
        return endure(Crowd(server.port, LINK, patient=True), load, strike)


def one_of_two_killed(site: Site, load: Load) -> Crowd:
    site.environment["TRUSTSURVEY_PROXIES"] = "1"
    with site.server() as first, site.server() as second, Nginx(site.folder, [first, second]) as nginx:
        crowd = Crowd(
            nginx.port, LINK, patient=True, tls=ssl.create_default_context(cafile=nginx.certificate)
        )
        return endure(crowd, load._replace(strikes=1), lambda crowd: first.kill())
