"""An administrator who uses the admin over HTTP."""

import secrets
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tests.rig.crowd import fill_in
from tests.rig.services import Site


def new_account(site: Site) -> dict[str, str]:
    name, site.environment["DJANGO_SUPERUSER_PASSWORD"] = secrets.token_hex(4), (word := secrets.token_hex())
    site.run("createsuperuser", "--noinput", "--username", name, "--email", "admin@example.org")
    return {"username": name, "password": word}


class Researcher:
    def __init__(self, address: str, account: dict[str, str], *handlers: object) -> None:
        self.address = address
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()), *handlers)
        self.opener.addheaders.append(("Origin", address))
        form = {**fill_in(self.fetch("/admin/login/").decode()), **account, "next": "/admin/"}
        assert b'name="password"' not in self.fetch("/admin/login/", form), "The login failed."

    def fetch(self, path: str, form: dict[str, str] | None = None) -> bytes:
        with self.opener.open(self.address + path, form and urlencode(form).encode(), 300) as reply:
            return reply.read()
