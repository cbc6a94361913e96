"""Two of the kinds of job that `benchmarks.faults` kills a server in."""

from tests.rig.killed_jobs import KilledJobs
from tests.rig.services import Site


def test_a_simulation_and_an_export_survive_a_killed_server(linux, tmp_path):
    with KilledJobs(Site(tmp_path), rows=0) as killed:
        for outcome in (killed.simulating(), killed.export()):
            assert outcome.finished_whole
            assert outcome.nothing_half_done or not outcome.killed_half_way
