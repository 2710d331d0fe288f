"""Kills every part of the service, again and again, while CVs pour in; then counts the results.

python -m benchmarks.faults DATA
"""

import contextlib
import os
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import httpx
import psutil

from benchmarks.service import adverts, arguments, drain, serving, texts
from tests.server import Server
from tests.waiting import eventually

# The start of each CV is enough to make a job, and keeps the run short.
CHARACTERS = 1200
SECONDS_BETWEEN_FAULTS = 12


def a_reader(server: Server) -> psutil.Process:
    """The parser's process. Its parent is a screening worker."""

    def running() -> psutil.Process | None:
        with contextlib.suppress(psutil.Error):
            return next((p for p in server.descendants() if "read.child" in str(p.cmdline())), None)
        return None

    return eventually(running)


def kill_a_worker(server: Server) -> None:
    os.kill(a_reader(server).ppid(), signal.SIGKILL)


def crash_the_parser(server: Server) -> None:
    """No known file crashes it, so it is stopped until it has one, then sent the signal."""
    reader = a_reader(server)
    reader.suspend()
    time.sleep(1)
    reader.send_signal(signal.SIGSEGV)
    reader.resume()


def kill_postgres(server: Server) -> None:
    postmaster = (server.data_dir / "postgres/postmaster.pid").read_text().split()[0]
    os.kill(int(postmaster), signal.SIGKILL)


def kill_the_api(server: Server) -> None:
    server.stop(signal.SIGKILL)
    server.start()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--cvs", type=int, default=2000)
    given = parser.parse_args()
    cvs = texts(given.data)
    with serving(workers=2) as server:
        api = server.client()
        vacancy = api.vacancy(**adverts(given.data)[0])

        refusals: list[int] = []

        def send(number: int) -> str:
            """As an HR system does: again and again, until it is accepted."""
            text = cvs[number % len(cvs)][:CHARACTERS]
            time.sleep(0.2)
            while True:
                try:
                    return str(api.upload(text, vacancy, False, external_id=f"c{number}")["id"])
                except httpx.HTTPStatusError as error:
                    refusals.append(error.response.status_code)
                except httpx.TransportError:
                    pass
                time.sleep(0.5)

        done: Counter[str] = Counter()
        with ThreadPoolExecutor(4) as clients:
            sending = [clients.submit(send, number) for number in range(given.cvs)]
            for fault in cycle([kill_a_worker, crash_the_parser, kill_postgres, kill_the_api]):
                time.sleep(SECONDS_BETWEEN_FAULTS)
                if sending[-1].done():
                    break
                fault(server)
                done[fault.__name__] += 1
        drain(server)

        accepted = sorted(each.result() for each in sending)
        ranking = api.ranking(vacancy, limit=1000)
        with server.database() as database:
            scores = database.execute("SELECT count(*) FROM scores").fetchone()[0]
            events = "SELECT count(*) FROM events WHERE type IN ('cv.screened', 'cv.needs_review')"
            results = database.execute(events).fetchone()[0]
        outcomes = Counter(each["reason"] or each["status"] for each in ranking)
        print(f"Faults: {dict(done)}\nAccepted: {len(accepted)}. Outcomes: {dict(outcomes)}")
        print(f"Results stored: {results}. Scores stored: {scores}.")
        print(f"Uploads refused, by status: {dict(Counter(refusals))}")
        assert set(refusals) <= {503}
        assert 0 < outcomes["reader_crashed"] <= done["crash_the_parser"]
        assert sorted(each["cv_id"] for each in ranking) == accepted
        assert (results, scores) == (len(accepted), outcomes["screened"])
        assert "pending" not in outcomes


if __name__ == "__main__":
    main()
