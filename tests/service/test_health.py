import httpx
import pytest

from tests import samples
from tests.server import evenhand
from tests.waiting import eventually


def test_metrics_have_stage_times_and_the_queue(api, server, vacancy):
    api.upload(samples.NURSE, vacancy)
    stage = 'evenhand_stage_seconds_sum{stage="embed"}'
    eventually(lambda: stage in httpx.get(f"{server.url}/metrics").text)
    metrics = httpx.get(f"{server.url}/metrics").text
    assert 'evenhand_queue_age_seconds{queue="screening"}' in metrics
    assert "evenhand_screening_workers 1.0" in metrics


def test_the_doctor_passes_a_sound_installation_and_names_what_is_missing(server, tmp_path):
    sound = evenhand("doctor", **server.settings)
    assert (sound.returncode, "workers running: 1" in sound.stdout) == (0, True), sound.stdout

    nowhere = f"postgresql:///db?host={tmp_path}"
    broken = evenhand("doctor", env={"PATH": str(tmp_path)}, database_url=nowhere)
    assert broken.returncode == 1
    assert "tesseract-ocr" in broken.stdout
    assert "Cannot connect" in broken.stdout


@pytest.mark.parametrize("reason", ["ocr_unavailable", "parser_error"])
def test_a_file_that_failed_through_our_fault_is_read_again_when_it_is_sent_again(
    api, server, reason
):
    cv = api.upload(samples.NURSE, external_id=reason)
    with server.database() as database:
        database.execute(
            "UPDATE documents SET status = 'needs_review', analysis = NULL, reading = %s"
            " WHERE candidate_id = %s",
            [f'{{"reason": "{reason}"}}', cv["candidate_id"]],
        )
    assert api.get(f"/cvs/{cv['id']}").json()["status"] == "needs_review"
    again = api.upload(samples.NURSE, external_id=reason)
    assert again == cv | {"updated_at": again["updated_at"]}
