"""oTree in production mode, serving the app in benchmarks/otree/."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from tests.rig import ROOT
from tests.rig.processes import Service, free_port
from tests.rig.services import PostgreSQL, query

VERSION = "6.0.15"


def installed(environment: Path) -> Path:
    """Its pins conflict with ours, so it gets an environment of its own."""
    if not (environment / "bin/otree").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        packages = [f"otree=={VERSION}", "psycopg2-binary"]
        subprocess.run([environment / "bin/pip", "install", "--quiet", *packages], check=True)
    return environment.resolve() / "bin"


class OTree(Service):
    def __init__(self, environment: Path, parent: Path, database: PostgreSQL) -> None:
        programs, port, self.key = installed(environment), free_port(), secrets.token_hex()
        project = shutil.copytree(ROOT / "benchmarks/otree", parent / f"otree-{port}")
        self.database_url = database.new_database()
        variables = {
            **os.environ,
            "PATH": f"{programs}:{os.environ['PATH']}",
            "DATABASE_URL": self.database_url,
            "OTREE_PRODUCTION": "1",
            "OTREE_AUTH_LEVEL": "STUDY",
            "OTREE_REST_KEY": self.key,
        }
        reset = ["otree", "resetdb", "--noinput"]
        subprocess.run(reset, cwd=project, env=variables, check=True, capture_output=True)
        command = ["otree", "prodserver", f"127.0.0.1:{port}"]
        super().__init__(command, port, project / "log", cwd=project, env=variables)

    def call(self, path: str, content: object = None) -> bytes:
        body = None if content is None else json.dumps(content).encode()
        request = Request(f"http://127.0.0.1:{self.port}/api/{path}", body, {"otree-rest-key": self.key})
        with build_opener(ProxyHandler({})).open(request) as reply:
            return reply.read()

    def new_link(self, participants: int) -> str:
        """oTree creates everyone beforehand. That work is left out of its timings."""
        session = self.call("sessions", {"session_config_name": "trust", "num_participants": participants})
        return urlsplit(json.loads(session)["session_wide_url"]).path

    def store_finishers(self, count: int) -> None:
        for start in range(0, count, 5000):
            self.new_link(min(5000, count - start))
        names = "SELECT column_name FROM information_schema.columns WHERE column_name ~ '^p[0-9]+_q'"
        answers = ", ".join(f"{name} = 1 + round(random())" for (name,) in query(self.database_url, names))
        query(self.database_url, f"UPDATE trust_player SET {answers}")
        query(self.database_url, "VACUUM ANALYZE")
