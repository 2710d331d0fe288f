"""Every table, for Alembic to compare with the database."""

from evenhand.service.database.base import Base
from evenhand.service.resources import modules_named

modules_named("tables")
metadata = Base.metadata
