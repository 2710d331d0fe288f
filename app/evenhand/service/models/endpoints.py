from uuid import UUID

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select

from evenhand.service.dependencies import AppRuntime
from evenhand.service.events.service import record
from evenhand.service.keys.access import Admin, Auditor, Hiring
from evenhand.service.models.activation import activate, roll_back
from evenhand.service.models.corrections import correct, correction_of
from evenhand.service.models.schemas import (
    Activate,
    ActivationRead,
    Correct,
    CorrectionRead,
    ModelCard,
)
from evenhand.service.models.tables import SHIPPED_ID, Activation, Model
from evenhand.service.models.tasks import train
from evenhand.service.models.upload import REQUEST_BODY, read_request
from evenhand.service.models.versions import active_card, active_model, card_of, record_card_read
from evenhand.service.paging import Page, PagingParameters
from evenhand.service.problems import Problem, find
from evenhand.service.queue import enqueue

router = APIRouter(tags=["Models"])

NO_OVERRIDE = Activate()
WAITING = {"model": ActivationRead, "description": "The pool is being embedded first."}


@router.post(
    "/models/train",
    status_code=202,
    summary="Train a domain model",
    openapi_extra={"requestBody": REQUEST_BODY},
)
async def train_model(runtime: AppRuntime, key: Admin, request: Request) -> ModelCard:
    """From a labelled file or, without one, from recruiters' corrections and decisions.

    Without a file, the options may also be sent as JSON. Read the model by its `id` for progress.
    Nothing changes until you activate it.
    """
    options, data = await read_request(request)

    def store() -> ModelCard:
        with runtime.transaction() as session:
            model = Model(source="file" if data else "history", options=options, upload=data)
            session.add(model)
            session.flush()
            enqueue(session, train, model_id=str(model.id))
            record(session, "model.requested", key_id=key.id, model_id=model.id)
            return card_of(session, model, active_model(session))

    return await run_in_threadpool(store)


@router.get("/models", summary="List models")
def list_models(runtime: AppRuntime, key: Auditor, paging: PagingParameters) -> Page[ModelCard]:
    """Oldest first, beginning with the one that came with Evenhand."""
    with runtime.transaction() as session:
        active, order = active_model(session), (Model.created_at, Model.id)
        page = paging.page(session, select(Model), lambda m: card_of(session, m, active), *order)
        for card in page.items:
            record_card_read(session, card, key.id)
        return page


@router.get("/models/active", summary="Read the active model's card")
def get_active_model(runtime: AppRuntime, key: Auditor) -> ModelCard:
    with runtime.transaction() as session:
        return record_card_read(session, active_card(session), key.id)


@router.get("/models/activations", summary="List activations, rollbacks and overrides")
def list_activations(
    runtime: AppRuntime, _: Auditor, paging: PagingParameters
) -> Page[ActivationRead]:
    with runtime.transaction() as session:
        return paging.page(
            session, select(Activation), ActivationRead.model_validate, Activation.id
        )


@router.post("/models/rollback", summary="Undo the latest activation", responses={202: WAITING})
def roll_model_back(runtime: AppRuntime, key: Admin, response: Response) -> ActivationRead:
    """One that is still `waiting` is cancelled. Repeat this to go further back."""
    with runtime.transaction() as session:
        return _answer(roll_back(session, key.id), response)


@router.get("/models/{id}", summary="Read a model's progress and card")
def get_model(runtime: AppRuntime, key: Auditor, id: UUID) -> ModelCard:
    with runtime.transaction() as session:
        active = active_model(session)
        return record_card_read(session, card_of(session, find(session, Model, id), active), key.id)


@router.post("/models/{id}/activate", summary="Activate a model", responses={202: WAITING})
def activate_model(
    runtime: AppRuntime, key: Admin, id: UUID, response: Response, body: Activate = NO_OVERRIDE
) -> ActivationRead:
    """Every worker uses it from its next CV on, and stored CVs are scored again in the background.

    Earlier scores are kept with their version. A model that is `less_fair` needs an `override`.
    """
    with runtime.transaction() as session:
        activation = activate(session, id, body.override, key.id)
        return _answer(activation, response)


@router.delete("/models/{id}", status_code=204, summary="Stop training, or delete an unused model")
def delete_model(runtime: AppRuntime, key: Admin, id: UUID) -> None:
    with runtime.transaction() as session:
        if id != SHIPPED_ID:
            model = find(session, Model, id, with_for_update=True)
        if id == SHIPPED_ID or session.scalar(select(Activation.id).filter_by(model_id=id)):
            raise Problem(409, "A model that has been activated is kept, for audits and rollback.")
        if previous_id := session.scalar(select(Model.id).filter_by(successor_id=id)):
            raise Problem(409, f"This model replaces model {previous_id}. Delete that one first.")
        session.delete(model)
        record(session, "model.deleted", key_id=key.id, model_id=id)


@router.put("/cvs/{id}/domains", summary="Correct a CV's domains")
def put_correction(runtime: AppRuntime, key: Hiring, id: UUID, body: Correct) -> CorrectionRead:
    """Pool search filters on it at once, and the next training learns from it.

    The CV's result stays what the model said, and no score changes.
    """
    with runtime.transaction() as session:
        correct(session, id, body.domains, key.id)
        return correction_of(session, id)


@router.get("/cvs/{id}/domains", summary="Read the correction of a CV's domains")
def get_correction(runtime: AppRuntime, _: Hiring, id: UUID) -> CorrectionRead:
    with runtime.transaction() as session:
        return correction_of(session, id)


@router.delete("/cvs/{id}/domains", status_code=204, summary="Withdraw a correction")
def delete_correction(runtime: AppRuntime, key: Hiring, id: UUID) -> None:
    with runtime.transaction() as session:
        correct(session, id, [], key.id)


def _answer(activation: Activation, response: Response) -> ActivationRead:
    response.status_code = 202 if activation.status == "waiting" else 200
    return ActivationRead.model_validate(activation)
