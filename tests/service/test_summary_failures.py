import threading

import pytest

from evenhand.service.summaries.tasks import RETRY_DELAYS_SECONDS
from tests import samples
from tests.chat_endpoint import build_completion, serve_chat_endpoint
from tests.server import Server
from tests.waiting import eventually as wait_until


@pytest.fixture(scope="module")
def endpoint():
    with serve_chat_endpoint() as chat_server:
        yield chat_server


@pytest.fixture(scope="module")
def llm_server(endpoint, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("llm"), llm_url=endpoint.url) as running:
        yield running


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ((400, b"No such model"), "llm_request_rejected"),
        (build_completion(None, "length"), "llm_truncated_answer"),
    ],
)
def test_permanent_failure_is_shown_until_a_request_succeeds(llm_server, endpoint, reply, reason):
    api = llm_server.client()
    vacancy = api.vacancy()
    uploaded = api.upload(samples.ACCOUNTANT, vacancy)
    path = f"/cvs/{uploaded['id']}/summary?wait=true"
    endpoint.reply = lambda _: reply

    cv = api.post(path).json()
    assert not cv["summary_pending"]
    assert cv["summary"]["failure"]["reason"] == reason
    assert cv["summary"]["text"] == uploaded["summary"]["text"]
    assert reason in llm_server.log.read_text()
    page = llm_server.get_page(f"/screenings/{api.ranking(vacancy)[0]['id']}")
    assert f"did not write a summary. {cv['summary']['failure']['detail']}" in page

    endpoint.reply = lambda _: "Back then, the candidate led the month-end close."
    assert api.post(path).json()["summary"]["failure"] is None


def test_transient_failure_is_retried_a_limited_number_of_times(llm_server, endpoint):
    api = llm_server.client()
    path = f"/cvs/{api.upload(samples.ACCOUNTANT)['id']}"
    endpoint.reply = lambda _: (503, b"")
    endpoint.requests.clear()
    api.post(f"{path}/summary").raise_for_status()

    def skip_retry_delay():
        database.execute(
            "UPDATE procrastinate_jobs SET scheduled_at = NULL WHERE task_name = 'summarise'"
        )
        return not api.get(path).json()["summary_pending"]

    with llm_server.database() as database:
        wait_until(skip_retry_delay)
    assert api.get(path).json()["summary"]["failure"]["reason"] == "llm_unavailable"
    assert len(endpoint.requests) == 1 + len(RETRY_DELAYS_SECONDS)


def test_summary_is_discarded_if_its_cv_was_read_again(llm_server, endpoint):
    api = llm_server.client()
    cv = api.upload(samples.ACCOUNTANT)
    path = f"/cvs/{cv['id']}"
    is_requested, is_read_again = threading.Event(), threading.Event()

    def reply_after_reading(_):
        is_requested.set()
        is_read_again.wait(60)
        return "Back then, the candidate led the month-end close."

    endpoint.reply = reply_after_reading
    change = "UPDATE documents SET pipeline = %s, summary_status = NULL WHERE candidate_id = %s"
    running = "SELECT 1 FROM procrastinate_jobs WHERE task_name = 'summarise' AND status = 'doing'"
    with llm_server.database() as database:
        api.post(f"{path}/summary").raise_for_status()
        assert is_requested.wait(60)
        database.execute(change, ["later", cv["candidate_id"]])
        is_read_again.set()
        wait_until(lambda: not database.execute(running).fetchone())
    assert api.get(path).json()["summary"] == cv["summary"]
