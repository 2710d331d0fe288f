"""Changes the active model. One with another encoder takes over only when the pool is embedded."""

from uuid import UUID

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from evenhand.service.database.connection import lock
from evenhand.service.events.service import record
from evenhand.service.models.current import announce_change
from evenhand.service.models.tables import IN_FORCE, SHIPPED_ID, Activation, Model, active_id
from evenhand.service.models.versions import add_shipped_row, version_and_card
from evenhand.service.problems import Problem, find
from evenhand.service.queue import enqueue, queue
from evenhand.training.fairer import less_fair

LOCK = "activation"


def activate(
    session: Session, model_id: UUID, override: str | None, key_id: UUID | None
) -> Activation:
    """Asking again for what is in force, or on its way, changes nothing."""
    current, waiting = _state(session)
    model_id = _resolve_successor(session, model_id)
    if waiting and waiting.model_id == model_id:
        return waiting
    if current and current.model_id == model_id and not waiting:
        return current
    previous_id = current.id if current else None
    activation = _request(session, model_id, previous_id, key_id, rollback=False)
    if activation.less_fair and not override:
        raise Problem(
            409,
            f"This model is less fair than the active one. {' '.join(activation.less_fair)} "
            "To use it anyway, give your reason as `override`; it is recorded.",
        )
    activation.override = override or None
    return _begin(session, activation)


def roll_back(session: Session, key_id: UUID | None) -> Activation:
    """Undo the latest activation. It needs no override: the earlier model was accepted before."""
    current, waiting = _state(session)
    if waiting:
        waiting.status = "cancelled"
        record(session, "model.activation_cancelled", key_id=key_id, activation_id=waiting.id)
        return waiting
    if not current or (current.model_id == SHIPPED_ID and not current.previous_id):
        raise Problem(409, "There is no earlier model to go back to.")
    earlier = session.get(Activation, current.previous_id) if current.previous_id else None
    model_id = _resolve_successor(session, earlier.model_id if earlier else SHIPPED_ID)
    previous_id = earlier.previous_id if earlier else None
    return _begin(session, _request(session, model_id, previous_id, key_id, rollback=True))


def activate_successors(session: Session) -> None:
    """Replace the active model by its successor, if any, and renew a waiting activation."""
    current, waiting = _state(session)
    if current and (model_id := _resolve_successor(session, current.model_id)) != current.model_id:
        # With `current`'s `previous_id`: a rollback to `current` would resolve to this model again.
        activation = _request(session, model_id, current.previous_id, None, rollback=False)
        activation.override = f"Refitted from {current.version}, whose encoder was replaced."
        session.add(activation)
        take_effect(session, activation)
    if waiting:
        waiting.status = "cancelled"
        reason = waiting.override or f"Renews activation {waiting.id} after a change of encoder."
        activate(session, waiting.model_id, reason, waiting.key_id)


def take_effect(session: Session, activation: Activation) -> None:
    activation.status = "done"
    session.flush()
    announce_change(session)
    record(
        session,
        "model.activated",
        key_id=activation.key_id,
        model_id=activation.model_id,
        activation_id=activation.id,
    )


def _state(session: Session) -> tuple[Activation | None, Activation | None]:
    lock(session, LOCK)
    add_shipped_row(session)
    waiting = session.scalar(select(Activation).where(Activation.status == "waiting"))
    return session.scalar(IN_FORCE.limit(1)), waiting


def _resolve_successor(session: Session, model_id: UUID) -> UUID:
    """Return the id of the last model in the chain of refits that starts at `model_id`."""
    model = find(session, Model, model_id, with_for_update={"key_share": True, "read": True})
    return _resolve_successor(session, model.successor_id) if model.successor_id else model_id


def _request(
    session: Session, model_id: UUID, previous_id: int | None, key_id: UUID | None, rollback: bool
) -> Activation:
    version, card = version_and_card(session, model_id)
    active = active_id(session)
    return Activation(
        model_id=model_id,
        version=version,
        status="waiting",
        rollback=rollback,
        previous_id=previous_id,
        less_fair=[] if model_id == active else less_fair(card, *version_and_card(session, active)),
        key_id=key_id,
    )


def _begin(session: Session, activation: Activation) -> Activation:
    session.execute(
        update(Activation).where(Activation.status == "waiting").values(status="cancelled")
    )
    session.add(activation)
    session.flush()
    models = (activation.model_id, active_id(session))
    if len({version_and_card(session, each)[1].encoder_version for each in models}) == 1:
        take_effect(session, activation)
    else:
        # By name, since that job's module imports this one.
        enqueue(session, queue.tasks["embed_pool"], lock="embed pool", activation_id=activation.id)
    return activation
