"""The Supervisor's memory."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_TYPES: dict[str, Any] = {"": sa.Text, "int": sa.Integer, "bool": sa.Boolean, "time": sa.Double}


def _create(table: str, columns: str, *indexes: str) -> None:
    """A column is `name:type`, or `name>parent`; `*` marks the key, and `?` what may be null."""
    made: list[sa.Column[Any]] = []
    for written in columns.split():
        bare = written.strip("*?")
        name, _, parent = bare.partition(">")
        name, _, kind = name.partition(":")
        links = [sa.ForeignKey(f"{parent}.id", ondelete="CASCADE", name=f"fk_{table}_{name}")]
        made.append(
            sa.Column(
                name,
                _TYPES[kind],
                *(links if parent else ()),
                primary_key=written.startswith("*"),
                nullable=written.endswith("?"),
                autoincrement=False,
            )
        )
    op.create_table(table, *made)
    for index in indexes:
        op.create_index(f"ix_{table}_{index.replace(' ', '_')}", table, index.split())


def upgrade() -> None:
    _create(
        "memory_supervisors",
        "*user_id>users enabled:bool preferences",
    )
    _create(
        "memory_plans",
        "*id user_id>users name scope period interval_minutes:int suggest:bool paused:bool "
        "next_at:time created_at:time",
        "next_at",
    )
    _create(
        "memory_reviews",
        "*id user_id>users status began_by scope period plan_id? error? result? lease? "
        "suggest:bool total:int? done:int failed:int batches:int sources_read:int takes:int "
        "created_at:time started_at:time? ended_at:time? lease_until:time?",
        "status",
        "user_id created_at",
    )
    _create(
        "memory_parts",
        "*review_id>memory_reviews *position:int kind subject_id failed:bool",
    )
    _create(
        "memory_sources",
        "*id user_id>users kind line_id subject_id origin review_id last_review_id length:int "
        "read_to:int time:time read_at:time",
        "last_review_id",
        "line_id",
        "review_id",
        "subject_id user_id",
    )
    _create(
        "memory_snapshots",
        "*id>memory_sources record_id>records? other_record_id>records? document_id>documents? "
        "other_document_id>documents? library_id>libraries? title text?",
        "document_id",
        "library_id",
        "other_document_id",
        "other_record_id",
        "record_id",
    )
    _create(
        "memory_items",
        "*id user_id>users type kind line_id record_id>records? other_record_id>records? "
        "document_id>documents? other_document_id>documents? library_id>libraries? time:time "
        "current:bool passing:bool gone:bool removed:bool basis written_by state? from_id? "
        "to_id? key? review_id? terms own_terms? own_title? own_text? title text cites passages",
        "document_id",
        "from_id",
        "key",
        "library_id",
        "line_id type",
        "other_document_id",
        "other_record_id",
        "record_id",
        "review_id",
        "to_id",
        "user_id type time",
    )
    _create(
        "memory_marks",
        "*user_id>users *subject_id line_id>memory_items stamp:time since:time tally:int",
        "line_id",
    )
    _create(
        "memory_corrections",
        "*id item_id>memory_items user_id>users number:int action before undone:bool "
        "created_at:time",
        "item_id",
        "user_id created_at",
    )
    _create(
        "memory_suggestions",
        "*id item_id>memory_items user_id>users kind state line_id review_id title text grounds "
        "passing:bool created_at:time",
        "item_id",
        "line_id",
        "user_id created_at",
    )
    op.create_index("ix_records_versions", "records", ["root_record_id", "kind", "owner_id"])
