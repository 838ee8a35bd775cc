"""Allowances, sharing, tombstones, and the index that lists read."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _of(child: str, name: str, parent: str, *, key: bool = False) -> sa.Column[str]:
    link = sa.ForeignKey(f"{parent}.id", ondelete="CASCADE", name=f"fk_{child}_{name}")
    return sa.Column(name, sa.Text, link, nullable=False, primary_key=key)


def _id() -> sa.Column[str]:
    return sa.Column("id", sa.Text, primary_key=True)


def _created() -> sa.Column[float]:
    return sa.Column("created_at", sa.Double, nullable=False)


def upgrade() -> None:
    op.create_table(
        "disabled_users",
        _of("disabled_users", "user_id", "users", key=True),
        sa.Column("since", sa.Double, nullable=False),
    )
    op.create_table(
        "allowances",
        _of("allowances", "group_id", "groups", key=True),
        sa.Column("allowance", sa.Text, nullable=False),
    )
    op.create_table(
        "deleted_runs",
        _id(),
        _of("deleted_runs", "owner_id", "users"),
        sa.Column("counts", sa.Boolean, nullable=False),
        sa.Column("tokens", sa.BigInteger, nullable=False),
        _created(),
    )
    op.create_table(
        "library_shares",
        _of("library_shares", "library_id", "libraries", key=True),
        _of("library_shares", "group_id", "groups", key=True),
    )
    op.create_table(
        "share_links",
        _id(),
        sa.Column("digest", sa.Text, nullable=False),
        _of("share_links", "record_id", "records"),
        _of("share_links", "user_id", "users"),
        sa.Column("version", sa.Integer),
        _created(),
        sa.Column("expires_at", sa.Double),
        sa.UniqueConstraint("digest", name="uq_share_links_digest"),
    )
    op.create_index("ix_share_links_record_id", "share_links", ["record_id"])
    op.create_table(
        "tombstones", _id(), sa.Column("tombstone", sa.Text, nullable=False), _created()
    )
    op.create_table("purged_sources", _id(), _of("purged_sources", "tombstone_id", "tombstones"))
    op.create_index(
        "ix_records_listed",
        "records",
        [
            *("kind", "owner_id", "archived_at", "status", "review_state", "mode", "template"),
            *("session_id", "root_record_id", "created_at", "updated_at", "title", "id"),
        ],
    )


def downgrade() -> None:
    op.drop_index("ix_records_listed", "records")
    for name in (
        *("purged_sources", "tombstones", "share_links", "library_shares"),
        *("deleted_runs", "allowances", "disabled_users"),
    ):
        op.drop_table(name)
