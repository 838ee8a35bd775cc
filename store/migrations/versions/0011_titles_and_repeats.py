"""A record has its report's title and a searchable question; a repeated call gets its old reply."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("records", sa.Column("question", sa.Text, nullable=False, server_default=""))
    connection = op.get_bind()
    stored = sa.text(
        "SELECT task, content FROM records LEFT JOIN packages"
        " ON packages.record_id = records.id AND packages.version = records.package_version"
        " WHERE records.id = :id"
    )
    change = sa.text(
        "UPDATE records SET question = :question, title = coalesce(:title, title) WHERE id = :id"
    )
    for record_id in connection.scalars(sa.text("SELECT id FROM records")).all():
        task, content = connection.execute(stored, {"id": record_id}).one()
        title = _line(json.loads(content)["outputs"]["draft"]["title"]) if content else None
        if title and len(title) > 200:
            title = title[:199].rstrip() + "…"
        question = _line(json.loads(task)["question"])
        connection.execute(change, {"id": record_id, "question": question, "title": title})

    user = sa.ForeignKey("users.id", ondelete="CASCADE")
    op.create_table(
        "replies",
        sa.Column("user_id", sa.Text, user, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("call", sa.Text, nullable=False),
        sa.Column("body_digest", sa.Text),
        sa.Column("status", sa.Integer),
        sa.Column("reply", sa.Text),
        sa.Column("expires_at", sa.Double, nullable=False, index=True),
    )


def _line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
