"""`kill -9` of a whole server in the middle of each kind of job, and what the next server makes of it."""

import io
import uuid
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Self

from tests.rig.crowd import fill_in
from tests.rig.processes import wait_until
from tests.rig.researcher import Researcher, new_account
from tests.rig.services import Site

STUDY_PAGES = "/admin/surveys/study/1/"
COLLECTIONS = "/admin/stimuli/collection/"
ENGINE = "apertium:eng-spa"
PEOPLE = 2000
RUNNING = "SELECT id FROM workspace_job WHERE state = 'running' AND user_id IS NOT NULL"
STAGED_PEOPLE = "SELECT 1 FROM surveys_participant WHERE origin = 'pending' LIMIT 1"
TRANSLATIONS = """SELECT count(*) FROM stimuli_translation t JOIN stimuli_passage p ON p.id = t.passage_id
    JOIN stimuli_collection c ON c.id = p.collection_id WHERE """


class Outcome(NamedTuple):
    killed_half_way: bool
    nothing_half_done: bool
    finished_whole: bool


class KilledJobs:
    """Each kind builds on what the ones before it in KINDS have stored."""

    def __init__(self, site: Site, rows: int) -> None:
        self.site, self.rows = site.with_study(), rows
        site.environment["TRUSTSURVEY_ENGINES"] = ENGINE
        site.run("simulate", "trust-survey", "-n", 12)
        self.account = new_account(site)
        self.server = site.server("--workers", 1)

    def __enter__(self) -> Self:
        self.server.start()
        self.user = Researcher(f"http://127.0.0.1:{self.server.port}", self.account)
        self.token = fill_in(self.user.fetch("/admin/").decode())["csrfmiddlewaretoken"]
        return self

    def __exit__(self, *exception: object) -> None:
        self.server.kill()

    def simulating(self) -> Outcome:
        return self._strike(
            f"{STUDY_PAGES}rehearse/simulate/",
            {"n": str(PEOPLE)},
            sign=STAGED_PEOPLE,
            is_untouched=lambda: self._people("simulated") == 12,
            is_whole=lambda page: self._has_whole_people("simulated") and not self._people("pending"),
        )

    def export(self) -> Outcome:
        def is_whole(file: bytes) -> bool:
            bundle = zipfile.ZipFile(io.BytesIO(file))
            return bundle.testzip() is None and bundle.read("participants.csv").count(b"\n") == PEOPLE + 1

        return self._strike(f"{STUDY_PAGES}data/download/?simulated=1", is_whole=is_whole)

    def report(self) -> Outcome:
        return self._strike(
            f"{STUDY_PAGES}results/file/?name=report.html&simulated=1",
            is_whole=lambda file: b"2,000 simulated participants" in file and b"</html>" in file,
        )

    def rehearsal(self) -> Outcome:
        return self._strike(
            f"{STUDY_PAGES}rehearse/?target=80", is_whole=lambda page: b'id="outcome"' in page
        )

    def response_import(self) -> Outcome:
        wide = self.user.fetch(f"{STUDY_PAGES}data/download/?simulated=1&part=wide").decode("utf-8-sig")
        return self._strike(
            self._upload(f"{STUDY_PAGES}data/import/", "file", wide.replace("simulated", "imported")),
            {"confirm": "yes"},
            sign=STAGED_PEOPLE,
            is_untouched=lambda: not self._people("imported"),
            is_whole=lambda page: self._has_whole_people("imported") and not self._people("pending"),
        )

    def stimulus_import(self) -> Outcome:
        lines = (
            f"{n},The house {n} is red.,La casa {n} es roja.,La casa {n} roja.\n" for n in range(self.rows)
        )
        return self._strike(
            self._upload(f"{COLLECTIONS}import/", "files", "id,source,reference,mt\n" + "".join(lines)),
            {"confirm": "yes", "name": "houses", "0-role": "table"},
            sign=f"{TRANSLATIONS} c.staged_at IS NOT NULL HAVING count(*) > 0",
            is_untouched=lambda: not self._houses(),
            is_whole=lambda page: (
                self._houses() == self.rows and not self._count(f"{TRANSLATIONS} c.staged_at IS NOT NULL")
            ),
        )

    def scoring(self) -> Outcome:
        scored = "CAST(t.scores AS text) LIKE '%chrf%'"
        return self._strike(
            f"{self._collection()}scores/",
            {},
            is_untouched=lambda: not self._houses(scored),
            is_whole=lambda page: self._houses(scored) == self.rows,
        )

    def translating(self) -> Outcome:
        """It keeps each batch, so the next server only does the rest."""
        added = f"t.system = '{ENGINE}'"
        return self._strike(
            f"{self._collection()}engines/",
            {"translate": "", "translate-engine": ENGINE},
            sign=f"{TRANSLATIONS} {added} HAVING count(*) > 0",
            is_untouched=lambda: not self._houses(f"{added} AND t.text = ''"),
            is_whole=lambda page: self._houses(f"{added} AND t.text <> ''") == self.rows,
        )

    def _strike(
        self,
        path: str,
        form: dict[str, str] | None = None,
        *,
        is_whole: Callable[[bytes], bool],
        is_untouched: Callable[[], bool] = lambda: True,
        sign: str = "",
    ) -> Outcome:
        """Kill the server once the query `sign` finds a row, or else once the job's bar has moved."""
        sent = None if form is None else {**form, "csrfmiddlewaretoken": self.token}
        with ThreadPoolExecutor(1) as pool:
            pool.submit(self.user.fetch, path, sent)
            try:
                wait_until(lambda: self.site.query(RUNNING), f"a job for {path}")
                [(job_id,)] = self.site.query(RUNNING)
                job = f"/admin/jobs/{uuid.UUID(str(job_id))}/"
                wait_until(lambda: not self.site.query(RUNNING) or self._is_half_way(job, sign), path)
            finally:
                self.server.kill()
        was_running, untouched = bool(self.site.query(RUNNING)), is_untouched()
        self.server.start()
        ended = f"SELECT state FROM workspace_job WHERE id = '{job_id}' AND ended IS NOT NULL"
        wait_until(lambda: self.site.query(ended), f"the job for {path} to end", 600)
        is_done = self.site.query(ended) == [("done",)]
        return Outcome(was_running, untouched, is_done and is_whole(self.user.fetch(job)))

    def _is_half_way(self, job: str, sign: str) -> bool:
        if sign:
            return bool(self.site.query(sign))
        return b'max="1000"' in self.user.fetch(f"{job}progress/")

    def _upload(self, path: str, field: str, text: str) -> str:
        self.user.upload(path, "table.csv", text, field)
        [(token,)] = self.site.query("SELECT DISTINCT token FROM workspace_upload")
        return f"{path}?upload={token}"

    def _count(self, sql: str) -> int:
        return int(self.site.query(sql)[0][0])

    def _people(self, origin: str) -> int:
        return self._count(f"SELECT count(*) FROM surveys_participant WHERE origin = '{origin}'")

    def _has_whole_people(self, origin: str) -> bool:
        """Everyone is there, and each finisher has the last page that they submitted."""
        lacking = f"""SELECT count(*) FROM surveys_participant p WHERE origin = '{origin}'
            AND status = 'complete' AND NOT EXISTS (SELECT 1 FROM surveys_response r
            WHERE r.participant_id = p.id AND r.position = p.position - 1)"""
        return self._people(origin) == PEOPLE and not self._count(lacking)

    def _houses(self, condition: str = "1 = 1") -> int:
        return self._count(f"{TRANSLATIONS} c.name = 'houses' AND {condition}")

    def _collection(self) -> str:
        [(pk,)] = self.site.query("SELECT id FROM stimuli_collection WHERE name = 'houses'")
        return f"{COLLECTIONS}{pk}/"


KINDS = {
    "Simulating": KilledJobs.simulating,
    "Export": KilledJobs.export,
    "Report": KilledJobs.report,
    "Rehearsal": KilledJobs.rehearsal,
    "Response import": KilledJobs.response_import,
    "Stimulus import": KilledJobs.stimulus_import,
    "Scoring": KilledJobs.scoring,
    "Translating": KilledJobs.translating,
}
