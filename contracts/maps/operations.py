"""What can be done to a map by hand, and what came of it.

People and agents write these, so they are dataclasses that Pydantic validates. A field that is
None is left as it is. Wherever an item is named, its id or its label will do.
"""

from dataclasses import dataclass
from typing import Literal

from factdesk.contracts.values import Value

MAX_OPERATIONS = 2_000


@dataclass(frozen=True)
class Reference:
    """A stored source, with a span or a quote if wished; or anything else, by name or address."""

    source_id: str = ""
    start: int | None = None
    end: int | None = None
    quote: str = ""
    name: str = ""
    url: str = ""


@dataclass(frozen=True)
class GraphOperation:
    """An edge is named by `edge`, or by `from_node` and `to_node`."""

    op: Literal["add_node", "update_node", "delete_node", "add_edge", "update_edge", "delete_edge"]
    node: str | None = None
    edge: str | None = None
    from_node: str | None = None
    to_node: str | None = None
    label: str | None = None
    kind: str | None = None
    description: str | None = None
    year: int | None = None  # 0 takes it away
    url: str | None = None
    aliases: tuple[str, ...] | None = None
    sources: tuple[Reference, ...] | None = None


@dataclass(frozen=True)
class TreeOperation:
    """`add` puts `label` under `parent`; `add_path` makes what is missing of `path`.

    Where a label occurs twice, `path` names the node to update, move or delete.
    """

    op: Literal["add", "add_path", "update", "move", "delete"]
    node: str | None = None
    path: tuple[str, ...] | None = None
    parent: str | None = None
    label: str | None = None
    description: str | None = None
    examples: tuple[str, ...] | None = None
    sources: tuple[Reference, ...] | None = None


@dataclass(frozen=True)
class TimelineOperation:
    op: Literal["add", "update", "delete"]
    event: str | None = None
    label: str | None = None
    time: str | int | None = None  # 2017, 2020-06, 2021/12, 2023年9月
    description: str | None = None
    sources: tuple[Reference, ...] | None = None


Operation = GraphOperation | TreeOperation | TimelineOperation
Effect = Literal["added", "updated", "moved", "deleted", "unchanged", "failed"]


class Outcome(Value, frozen=True):
    """What one operation did. One that fails changes nothing, and the others go on."""

    op: str
    result: Effect
    id: str | None = None
    detail: str = ""  # in words; for a failure, its cause
    code: str = ""  # of a failure
    created: tuple[str, ...] = ()  # what else it made: placeholders, the steps of a path
    removed: tuple[str, ...] = ()  # what went with it: a node's edges, a branch's children


class Edited(Value, frozen=True):
    revision: int
    results: tuple[Outcome, ...]  # one for each operation, in order
