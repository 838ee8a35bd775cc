"""The tables of the fleet. None holds a source's words."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Table, Text

from factdesk.store.tables import Serial, metadata

pools = Table(
    "pools",
    metadata,
    Column("role", Text, primary_key=True),
    Column("wanted", Integer, nullable=False),
    Column("changed_at", Double, nullable=False),
)

gateways = Table(
    "gateways",
    metadata,
    Column("id", Text, primary_key=True),
    Column("cluster", Text, nullable=False),  # the same for gateways that share their actors
    Column("release", Text, nullable=False),
    Column("release_since", Double, nullable=False),
    Column("version", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("pid", Integer, nullable=False),
    Column("bus", Boolean, nullable=False),
    Column("replicas", Text, nullable=False),  # as it last saw them
    Column("started_at", Double, nullable=False),
    Column("seen_at", Double, nullable=False),
)

# Counters. Each ending adds a row, so that no two transactions wait for one; they are folded later.
tallies = Table(
    "tallies",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("measure", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("bucket", Integer, nullable=False),
    Column("times", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
)
