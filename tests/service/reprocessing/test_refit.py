"""Models of a replaced encoder are refitted at start. Here only their encoder's version is old."""

import pytest
from sqlalchemy.orm import Session

from evenhand.pipeline.classify import DomainModel
from evenhand.service.database.embedded import EmbeddedPostgres
from evenhand.service.models.activation import activate_successors
from evenhand.service.models.tables import SHIPPED_ID, Activation, Model, active_id
from evenhand.service.models.versions import finish
from evenhand.service.resources import modules_named
from evenhand.service.runtime import Runtime
from evenhand.training.job import Weights
from evenhand.training.options import Options
from tests.server import Server
from tests.training.cvs import work_cv
from tests.waiting import eventually as wait_until

# Names without meaning, so that a refit can only learn them from the old model.
CUSTOM_DOMAINS = {"IT": "Unit A", "Finance": "Unit B", "Healthcare": "Unit C"}


def store_active_model(session, name, encoder_version, archive=None, previous_id=None):
    """Store the shipped heads of `CUSTOM_DOMAINS` as a model of `encoder_version`."""
    shipped = DomainModel.shipped()
    columns = list(map(shipped.card.domains.index, CUSTOM_DOMAINS))
    changes = {"name": name, "encoder_version": encoder_version, "thresholds": [0.5] * 3}
    card = shipped.card.model_copy(update=changes | {"domains": list(CUSTOM_DOMAINS.values())})
    weights = DomainModel(card, shipped.directions, shipped.terms, shipped.heads[:, :, columns])
    model = Model(source="file", options=Options(name=name, during=False))
    session.add(model)
    finish(session, model, Weights(weights.to_bytes(), archive))
    fields = {"version": model.version, "rollback": False, "less_fair": [], "status": "done"}
    activation = Activation(model_id=model.id, previous_id=previous_id, **fields)
    session.add(activation)
    session.flush()
    return activation


@pytest.fixture(scope="module")
def upgraded_api(tmp_path_factory, settings):
    """A server that started with an active fine-tuned model, and an earlier one behind it."""
    modules_named("tasks")
    with Server(tmp_path_factory.mktemp("refit")) as server:
        api = server.client()
        for domain in CUSTOM_DOMAINS:
            api.upload(work_cv(domain, 0), external_id=domain)
        corrected_cv = api.upload(work_cv("Other", 0))
        with server.database() as database:
            database.execute("UPDATE embeddings SET encoder = 'replaced-1234'")
            database.execute("UPDATE documents SET pipeline = 'earlier'")
            database.execute(
                "INSERT INTO corrections SELECT document_id, '{Unit C}', id, now() FROM cvs"
                " WHERE id = %s",
                [corrected_cv["id"]],
            )
            database.execute(
                "INSERT INTO procrastinate_jobs (queue_name, task_name, lock, scheduled_at)"
                " VALUES ('screening', 'reprocess', 'reprocess', now() + interval '1 day')"
            )
        conninfo = EmbeddedPostgres(server.data_dir).conninfo()
        with Runtime(settings, conninfo).transaction() as session:
            first = store_active_model(session, "plain", "replaced-1234")
            store_active_model(session, "tuned", "replaced-tuned-5678", b"unloadable", first.id)
        server.stop()
        server.start()
        with server.database() as database:
            database.execute("UPDATE procrastinate_jobs SET scheduled_at = NULL")
        yield api


def get_models(api, name):
    return [card for card in api.items("/models") if card["name"] == name]


def assert_custom_domains(api, model, index):
    for domain, expected in CUSTOM_DOMAINS.items():
        cv = api.upload(work_cv(domain, index))
        assert (cv["versions"]["model"], cv["domains"][0]["name"]) == (model["version"], expected)


def test_active_model_is_refitted_with_its_domains(upgraded_api):
    previous, successor = get_models(upgraded_api, "tuned")
    assert (previous["successor_id"], successor["active"]) == (successor["id"], True)
    assert successor["encoder"] == DomainModel.shipped().encoder_version
    assert successor["domains"] == previous["domains"]
    note = successor["evaluation"]["notes"][0]
    assert previous["version"] in note
    # Its encoder left no vectors, so only the corrected CV has a label.
    assert "from 1 stored CVs" in note
    activation = upgraded_api.items("/models/activations")[-1]
    assert (activation["model_id"], activation["status"]) == (successor["id"], "done")
    assert previous["version"] in activation["override"]
    assert_custom_domains(upgraded_api, successor, 1)
    wait_until(lambda: upgraded_api.get("/reprocessing").json()["done"])
    for cv in upgraded_api.items("/cvs"):
        versions = upgraded_api.get(f"/cvs/{cv['id']}").json()["versions"]
        assert versions["model"] == successor["version"]


def test_rollback_and_activation_resolve_to_successors(upgraded_api):
    previous, successor = get_models(upgraded_api, "plain")
    assert "from 4 stored CVs" in successor["evaluation"]["notes"][0]
    assert upgraded_api.delete(f"/models/{successor['id']}").status_code == 409
    assert upgraded_api.post("/models/rollback").json()["model_id"] == successor["id"]
    assert_custom_domains(upgraded_api, successor, 2)
    assert upgraded_api.post("/models/rollback").json()["model_id"] == str(SHIPPED_ID)
    response = upgraded_api.post(f"/models/{previous['id']}/activate", json={"override": "Test"})
    assert (response.json()["model_id"], response.json()["status"]) == (successor["id"], "done")


def test_waiting_activation_is_renewed_for_the_successor(engine):
    modules_named("tasks")
    # Never committed, so the shared server keeps its model.
    with Session(engine) as session:
        successor = store_active_model(session, "new", DomainModel.shipped().encoder_version)
        waiting = store_active_model(session, "old", "replaced-tuned-5678")
        successor.status, waiting.status = "cancelled", "waiting"
        session.get_one(Model, waiting.model_id).successor_id = successor.model_id
        activate_successors(session)
        assert (waiting.status, active_id(session)) == ("cancelled", successor.model_id)
