"""The tables of gathering. Nothing here is particular to SQLite."""

from sqlalchemy import Column, Double, ForeignKey, Index, Table, Text

from factdesk.store.tables import metadata

# Each search, page, robots.txt and model step of a run: who has taken it on, and what came of it.
shared_calls = Table(
    "errands",
    metadata,
    Column("run_id", Text, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("key", Text, primary_key=True),
    Column("work_id", Text, nullable=False),
    Column("lease", Text, nullable=False),
    Column("outcome", Text),
)

outside_replies = Table(
    "outside_replies",
    metadata,
    Column("key", Text, primary_key=True),
    Column("body", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
    Index(None, "expires_at"),
)

service_turns = Table(
    "service_turns",
    metadata,
    Column("service", Text, primary_key=True),
    Column("free_at", Double, nullable=False),
)
