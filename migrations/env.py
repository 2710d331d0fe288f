"""Alembic's entry point. `evenhand.service.database.migrate` hands it a connection."""

from alembic import context

tables = context.config.attributes.get("metadata")
context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=tables,
    # Procrastinate's tables come from its own schema, not from our models.
    include_name=lambda name, *_: not (name or "").startswith("procrastinate_"),
    render_item=lambda kind, item, _: (
        "sa.Text()" if kind == "type" and type(item).__name__ == "Stored" else False
    ),
)
with context.begin_transaction():
    context.run_migrations()
