"""The tables of administration: who may do what, what is shared, and what was purged."""

from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Index, Integer, Table, Text

from factdesk.store.tables import belongs, metadata, records

disabled_users = Table(
    "disabled_users",
    metadata,
    belongs("user_id", "users", key=True),
    Column("since", Double, nullable=False),
)

allowances = Table(
    "allowances",
    metadata,
    belongs("group_id", "groups", key=True),
    Column("allowance", Text, nullable=False),
)

# The last day's runs of deleted records, so that deleting wins no quota back.
deleted_runs = Table(
    "deleted_runs",
    metadata,
    Column("id", Text, primary_key=True),
    belongs("owner_id", "users"),
    Column("counts", Boolean, nullable=False),  # planning is not counted as a run
    Column("tokens", BigInteger, nullable=False, default=0),  # unused: see `model_calls`
    Column("created_at", Double, nullable=False),
)

library_shares = Table(
    "library_shares",
    metadata,
    belongs("library_id", "libraries", key=True),
    belongs("group_id", "groups", key=True),
)

share_links = Table(
    "share_links",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),  # of the token
    belongs("record_id", "records"),
    belongs("user_id", "users"),  # who made it
    Column("version", Integer),  # of the package; none follows the record
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),
    Index(None, "record_id"),
)

# They name nothing but ids, so they outlive everything.
tombstones = Table(
    "tombstones",
    metadata,
    Column("id", Text, primary_key=True),  # of the document or record
    Column("tombstone", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

purged_sources = Table(
    "purged_sources",
    metadata,
    Column("id", Text, primary_key=True),
    belongs("tombstone_id", "tombstones"),
)

# Holds all that a list filters and sorts by, so that a search reads no task or plan.
LISTED = (
    *("kind", "owner_id", "archived_at", "status", "review_state", "mode", "template"),
    *("session_id", "root_record_id", "created_at", "updated_at", "title", "id"),
)
Index("ix_records_listed", *(records.c[name] for name in LISTED))

# What a call with an Idempotency-Key was answered, for when it comes again.
replies = Table(
    "replies",
    metadata,
    Column("user_id", Text, ForeignKey("users.id", ondelete="CASCADE"), primary_key=True),
    Column("key", Text, primary_key=True),  # a digest
    Column("call", Text, nullable=False),  # a digest of the method and address
    Column("body_digest", Text),
    Column("status", Integer),  # null while the first call is under way
    Column("reply", Text),  # null too if it held a secret, or after a purge
    Column("expires_at", Double, nullable=False, index=True),
)
