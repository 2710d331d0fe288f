"""Several processes on one data directory or one port."""

import subprocess

import psutil
from filelock import FileLock

from tests import samples
from tests.server import EVENHAND, Server, environment, evenhand, free_port
from tests.waiting import eventually


def test_each_process_recovers_when_the_owner_of_the_database_stops(tmp_path):
    first = Server(tmp_path / "first", workers=0)
    second = Server(tmp_path / "second", workers=0, data_dir=first.data_dir)

    def wait_for_screening(server):
        api = server.client()
        eventually(lambda: api.get("/vacancies").is_success)
        assert api.upload(samples.CLERK)["status"] == "screened"

    with first, second:
        with subprocess.Popen([EVENHAND, "worker"], env=environment(**first.settings)) as worker:
            try:
                wait_for_screening(second)
                assert first.stop() == 0
                first.start()
                wait_for_screening(second)
                second.process.kill()
                wait_for_screening(first)
            finally:
                worker.terminate()
        assert worker.returncode == 0
        eventually(lambda: first.client().get("/vacancies").is_success)
    assert not (first.data_dir / "postgres" / "postmaster.pid").exists()


def test_the_port_of_a_server_that_is_still_starting_is_refused(tmp_path):
    settings = {"port": free_port(), "workers": 0}
    # The lock keeps the first server from opening its database.
    with (
        FileLock(tmp_path / "turn.lock"),
        subprocess.Popen(
            [EVENHAND, "serve"], env=environment(data_dir=tmp_path, **settings)
        ) as starting,
    ):
        try:
            eventually(psutil.Process(starting.pid).net_connections)
            result = evenhand("serve", data_dir=tmp_path / "other", **settings)
        finally:
            starting.terminate()
    assert (result.returncode, result.stdout) == (1, "")
    assert "Address already in use" in result.stderr
