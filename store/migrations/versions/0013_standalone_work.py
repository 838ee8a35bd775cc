"""Work items and model calls may belong to a user and to no run.

Every new column may be left out, since actors of the last release go on writing during an upgrade.
"""

import json

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

CALLS_AT_ONCE = 2000


def upgrade() -> None:
    _free_work_items()
    _free_model_calls()
    _count_tokens()
    _move_tokens_of_no_run()


def _free_work_items() -> None:
    # SQLite copies the table and drops the old one, which takes the outbox's rows with it.
    op.execute("CREATE TEMPORARY TABLE waiting AS SELECT * FROM outbox")
    op.execute("DELETE FROM outbox")
    with op.batch_alter_table("work_items") as items:
        items.alter_column("run_id", nullable=True)
        items.add_column(sa.Column("owner_id", sa.Text))
        items.add_column(sa.Column("input_version", sa.Integer, nullable=False, server_default="1"))
        items.create_foreign_key(
            "fk_work_items_owner_id", "users", ["owner_id"], ["id"], ondelete="CASCADE"
        )
    op.execute("INSERT INTO outbox SELECT * FROM waiting")
    op.execute("DROP TABLE waiting")


def _free_model_calls() -> None:
    with op.batch_alter_table("model_calls") as calls:
        calls.alter_column("run_id", nullable=True)
        calls.add_column(sa.Column("owner_id", sa.Text))
        wide = sa.BigInteger().with_variant(sa.Integer, "sqlite")
        calls.add_column(sa.Column("tokens", wide, nullable=False, server_default="0"))
        calls.add_column(sa.Column("created_at", sa.Double, nullable=False, server_default="0"))
        calls.drop_constraint("fk_model_calls_run_id", type_="foreignkey")
        calls.create_foreign_key(
            "fk_model_calls_run_id", "runs", ["run_id"], ["id"], ondelete="SET NULL"
        )
        calls.create_foreign_key(
            "fk_model_calls_owner_id", "users", ["owner_id"], ["id"], ondelete="CASCADE"
        )
    op.execute(
        "UPDATE model_calls SET (owner_id, created_at) = ("
        " SELECT records.owner_id, runs.created_at FROM runs"
        " JOIN records ON records.id = runs.record_id WHERE runs.id = model_calls.run_id)"
    )
    op.create_index("ix_model_calls_owner_id_created_at", "model_calls", ["owner_id", "created_at"])


def _count_tokens() -> None:
    connection, last = op.get_bind(), 0
    page = sa.text("SELECT id, call FROM model_calls WHERE id > :last ORDER BY id LIMIT :most")
    while rows := connection.execute(page, {"last": last, "most": CALLS_AT_ONCE}).all():
        calls = {id_: json.loads(call) for id_, call in rows}
        connection.execute(
            sa.text("UPDATE model_calls SET tokens = :tokens WHERE id = :id"),
            [
                {"id": id_, "tokens": call["prompt_tokens"] + call.get("completion_tokens", 0)}
                for id_, call in calls.items()
            ],
        )
        last = rows[-1].id


def _move_tokens_of_no_run() -> None:
    """Of maps, reviews and deleted runs only the sum of the tokens was kept."""
    connection = op.get_bind()
    spent = sa.text("SELECT owner_id, tokens, created_at FROM deleted_runs WHERE tokens > 0")
    add = sa.text(
        "INSERT INTO model_calls (owner_id, tokens, created_at, call)"
        " VALUES (:owner_id, :tokens, :created_at, :call)"
    )
    for row in connection.execute(spent).mappings().all():
        call = {"role": "", "model": "unknown", "prompt_tokens": row["tokens"], "ending": "done"}
        connection.execute(add, {**row, "call": json.dumps(call)})
    op.execute("DELETE FROM deleted_runs WHERE NOT counts")
    op.execute("UPDATE deleted_runs SET tokens = 0")
