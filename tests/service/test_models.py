import threading
from uuid import UUID, uuid4

import pytest

from evenhand.pipeline.classify import DOMAINS, DomainModel
from evenhand.service.cvs.analyses import analyse_again
from evenhand.service.cvs.tables import Cv
from evenhand.service.database.embedded import EmbeddedPostgres
from evenhand.service.models.current import announce_change, refresh_if_outdated
from evenhand.service.models.tables import SHIPPED_ID, Model
from evenhand.service.models.versions import finish
from evenhand.service.resources import modules_named
from evenhand.service.runtime import Runtime
from evenhand.training.job import Weights
from evenhand.training.options import SWITCHED_OFF, Options
from tests import samples
from tests.training.cvs import labelled_csv, work_cv, zipped
from tests.waiting import eventually

SHIPPED = DomainModel.shipped().version


@pytest.fixture(scope="module")
def runtime(server, settings):
    modules_named("tasks")
    return Runtime(settings, EmbeddedPostgres(server.data_dir).conninfo())


@pytest.fixture(autouse=True)
def back_to_shipped(api, server):
    yield
    api.post(f"/models/{SHIPPED_ID}/activate", json={"override": "test"}).raise_for_status()
    eventually(lambda: api.get("/models/active").json()["version"] == SHIPPED)
    busy = "SELECT 1 FROM procrastinate_jobs WHERE task_name IN ('refresh', 'rescore', 'score')"
    with server.database() as database:
        eventually(lambda: not database.execute(busy).fetchone())


def stored(runtime, **changes):
    """The shipped weights under another card, which costs no training."""
    shipped = DomainModel.shipped()
    card = shipped.card.model_copy(update={"name": uuid4().hex[:8]} | changes)
    with runtime.transaction() as session:
        model = Model(source="file", options=Options(name=card.name))
        session.add(model)
        weights = Weights(
            DomainModel(card, shipped.directions, shipped.terms, shipped.heads).to_bytes()
        )
        finish(session, model, weights)
    return model


def trained(api, **sent):
    queued = api.post("/models/train", **sent)
    assert (queued.status_code, queued.json()["status"]) == (202, "queued")
    seen = []

    def ended():
        seen.append(api.get(f"/models/{queued.json()['id']}").json())
        return seen[-1]["status"] in ("ready", "failed")

    eventually(ended)
    progress = [card["progress"] for card in seen]
    assert progress == sorted(progress)
    return seen[-1]


def model_of(api, cv):
    return api.get(f"/cvs/{cv['id']}").json()["versions"]["model"]


def test_auditors_read_the_shipped_card(server):
    card = server.client("auditor").get("/models/active").json()
    assert (card["version"], card["domains"], card["active"]) == (SHIPPED, list(DOMAINS), True)
    assert card["evaluation"]["fairness_index"] is None
    assert any("O*NET" in credit for credit in card["credits"])


def test_activation_reaches_workers_keeps_old_scores_and_rolls_back(api, server, runtime, vacancy):
    old = api.upload(work_cv("Finance", 0), vacancy)
    first, second = stored(runtime), stored(runtime)
    assert model_of(api, old) == SHIPPED
    for model in (first, second, second):
        assert api.post(f"/models/{model.id}/activate").json()["status"] == "done"
    assert api.upload(work_cv("Finance", 1))["versions"]["model"] == second.version
    eventually(lambda: api.ranking(vacancy)[0]["versions"]["model"] == second.version)
    with server.database() as database:
        query = "SELECT versions FROM scores WHERE vacancy_id = %s ORDER BY id"
        assert SHIPPED in database.execute(query, [vacancy["id"]]).fetchone()[0]
    assert [api.post("/models/rollback").json()["version"] for _ in "12"] == [
        first.version,
        SHIPPED,
    ]
    assert api.delete(f"/models/{first.id}").status_code == 409


def test_a_less_fair_model_needs_a_recorded_override(api, server, runtime):
    fairness = DomainModel.shipped().card.fairness.model_copy(update={"during": SWITCHED_OFF})
    path = f"/models/{stored(runtime, fairness=fairness).id}"
    for body in ({}, {"override": "  "}):
        refused = api.post(f"{path}/activate", json=body)
        assert refused.status_code == 409
        assert "`during` is switched off" in refused.json()["detail"]
    assert not api.get(path).json()["active"]
    api.post(f"{path}/activate", json={"override": "A trial"}).raise_for_status()
    logged = server.client("auditor").items("/models/activations")[-1]
    assert (logged["override"], len(logged["less_fair"])) == ("A trial", 1)
    assert not api.upload(work_cv("Law", 0))["fairness"]["during"]["applied"]


def test_a_change_waits_for_analyses_that_are_being_stored(runtime):
    def change():
        with runtime.transaction() as session:
            announce_change(session)

    with runtime.transaction() as session:
        refresh_if_outdated(session, runtime.assessor())
        (thread := threading.Thread(target=change)).start()
        thread.join(0.3)
        assert thread.is_alive()
    thread.join()


def test_an_analysis_made_before_a_change_is_refreshed(api, runtime):
    cv, outdated, model = api.upload(work_cv("IT", 0)), runtime.assessor(), stored(runtime)
    api.post(f"/models/{model.id}/activate")
    eventually(lambda: model_of(api, cv) == model.version)
    assert runtime.assessor().linker is outdated.linker
    with runtime.transaction() as session:
        analyse_again(session, outdated, [session.get(Cv, UUID(cv["id"])).document_id])
    eventually(lambda: model_of(api, cv) == model.version)


def test_a_correction_is_searched_and_outlives_a_new_model(api, server, runtime):
    recruiter, cv = server.client("recruiter"), api.upload(work_cv("Other", 0))
    path = f"/cvs/{cv['id']}/domains"

    def found():
        hits = api.post("/search", json={"query": "pastry cook", "domain": "Law"}).json()["items"]
        return cv["id"] in [hit["cv_id"] for hit in hits]

    assert recruiter.put(path, json={"domains": ["Cellar"]}).status_code == 422
    assert recruiter.put(path, json={"domains": ["law"]}).json()["domains"] == ["Law"]
    model = stored(runtime)
    api.post(f"/models/{model.id}/activate")
    eventually(lambda: model_of(api, cv) == model.version)
    assert found()
    recruiter.delete(path).raise_for_status()
    assert recruiter.get(path).json()["domains"] is None
    assert not found()


def test_corrections_and_decisions_are_learned_from(api, server, vacancy):
    for number in range(10):
        domain = ("Finance", "Law")[number % 2]
        cv = api.upload(work_cv(domain, number))
        api.put(f"/cvs/{cv['id']}/domains", json={"domains": [domain]}).raise_for_status()
        api.put(f"/candidates/{cv['candidate_id']}/demographics", json={"sex": "female"})
    api.upload(work_cv("IT", 2), vacancy)
    hired = f"/screenings/{api.ranking(vacancy)[0]['id']}/decisions"
    api.post(hired, json={"outcome": "hired", "reason": "Fits"}).raise_for_status()
    card = trained(api)
    assert (card["status"], card["source"], card["active"]) == ("ready", "history", False), card
    counts = {domain["name"]: domain["cvs"] for domain in card["evaluation"]["domains"]}
    assert counts["Law"] >= 5
    assert " 0 decisions" not in card["evaluation"]["notes"][0]
    assert "for lack of two groups" in card["fairness"]["before"]["detail"]
    assert api.delete(f"/models/{card['id']}").status_code == 204


def test_a_tuned_encoder_takes_over_once_the_pool_is_embedded(api, server):
    cv = api.upload(work_cv("Healthcare", 0))
    # Own domains and no projection, which spares both encoders thousands of fixed sentences.
    options = {"tune_encoder": "true", "domains": "Healthcare, IT", "during": "false"}
    card = trained(api, data=options, files={"file": labelled_csv(["Healthcare", "IT"], 5)})
    assert "-tuned-" in card["encoder"], card
    assert card["domains"] == ["Healthcare", "IT"]
    activation = api.post(f"/models/{card['id']}/activate", json={"override": "test"})
    assert (activation.status_code, activation.json()["status"]) == (202, "waiting")

    def taken_over():
        active = api.get("/models/active").json()["id"] == card["id"]
        hits = api.post("/search", json={"query": "theatre nurse", "limit": 50}).json()["items"]
        assert cv["id"] in [hit["cv_id"] for hit in hits]
        return active

    eventually(taken_over)
    assert api.upload(work_cv("IT", 3))["versions"]["encoder"] == card["encoder"]
    with server.database() as database:
        assert not database.execute("SELECT 1 FROM models WHERE upload IS NOT NULL").fetchone()


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"files": {"file": b"text,score\nCook,3\n"}}, "No column headed 'label'"),
        ({"files": {"file": b""}}, "empty"),
        ({"files": {"file": f"file,label\n{samples.__file__},IT\n"}}, "as one ZIP"),
        ({"files": {"file": zipped({"a.csv": f"file,label\n{__file__},IT\n"})}}, "not there"),
        ({"json": {"gap_wieght": 1}}, "gap_wieght"),
        ({"json": {"domains": ["A", "B"]}}, "attach it"),
    ],
)
def test_unusable_requests_are_refused_at_once(api, sent, cause):
    refused = api.post("/models/train", **sent)
    assert refused.status_code == 422
    assert cause in refused.json()["detail"]
