"""What the three views share: finding an item, and setting its fields by hand."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from msgspec.structs import replace

from factdesk.contracts.errors import BadInput, NotFound
from factdesk.contracts.maps.model import (
    MAX_LABEL_CHARACTERS,
    MAX_LISTED,
    MAX_TEXT_CHARACTERS,
    Ground,
    Item,
)
from factdesk.contracts.maps.naming import free_id, plain, tombstone
from factdesk.contracts.maps.operations import Effect, Operation, Outcome, Reference
from factdesk.contracts.values import one_line

T = TypeVar("T", bound=Item)
Op = TypeVar("Op", bound=Operation)

# What each reference of a batch turned out to be, or why it cannot be used.
Grounds = Mapping[Reference, Ground | BadInput | NotFound]

SHOWN_CHARACTERS = 80
MOST_REMOVED = 10_000

_EMPTY = (None, "", ())


class Items(Generic[T]):
    """The items of one kind, while a batch of operations changes them."""

    def __init__(self, noun: str, items: Iterable[T], removed: Iterable[str], limit: int) -> None:
        self.noun, self._limit = noun, limit
        self.by_id: dict[str, T] = {}
        self.removed = dict.fromkeys(removed)
        self._by_label: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for item in items:
            self.put(item)

    def __contains__(self, id_: object) -> bool:
        return id_ in self.by_id

    def labelled(self, label: str) -> list[T]:
        return [self.by_id[id_] for id_ in self._by_label.get(plain(label), ())]

    def lookup(self, name: str) -> T | None:
        if name in self.by_id:
            return self.by_id[name]
        found = self.labelled(name)
        if len(found) > 1:
            ids = ", ".join(item.id for item in found[:5])
            raise BadInput(
                f"{len(found)} {self.noun}s are called {shown(name)}; give an id: {ids}",
                code="ambiguous",
            )
        return found[0] if found else None

    def find(self, name: str | None) -> T:
        if not name:
            raise BadInput(f"name the {self.noun}, by id or label")
        if (item := self.lookup(name)) is None:
            raise NotFound(f"there is no {self.noun} {shown(name)}")
        return item

    def new_id(self, wanted: str) -> str:
        return free_id(wanted, self.by_id)

    def require_room(self, more: int = 1) -> None:
        if more and len(self.by_id) + more > self._limit:
            raise BadInput(f"a map holds at most {self._limit:,} {self.noun}s", code="map_full")

    def put(self, item: T) -> T:
        if old := self.by_id.get(item.id):
            del self._by_label[plain(old.label)][item.id]
        self.by_id[item.id] = item
        self._by_label[plain(item.label)][item.id] = None
        if self.removed:
            self.removed.pop(tombstone(item.id), None)
        return item

    def delete(self, item: T) -> None:
        del self.by_id[item.id], self._by_label[plain(item.label)][item.id]
        # Also of one by hand, which may have taken the id of a built one that was deleted.
        self.removed[tombstone(item.id)] = None
        while len(self.removed) > MOST_REMOVED:
            del self.removed[next(iter(self.removed))]

    def fill(self, item: T, fields: Mapping[str, Any]) -> Effect:
        """For adding what is there already: it gains what it lacks, and loses nothing."""
        given = {name: value for name, value in fields.items() if value}
        if item.label:
            given.pop("label", None)
        if others := [n for n, value in given.items() if getattr(item, n) not in (value, *_EMPTY)]:
            raise BadInput(
                f"{shown(item.label)} is there already, with another {others[0]}; edit it instead",
                code="taken",
            )
        return self.update(item, given)

    def update(self, item: T, fields: Mapping[str, Any]) -> Effect:
        changed = {name: value for name, value in fields.items() if getattr(item, name) != value}
        if changed:
            self.put(by_hand(item, changed))
        return "updated" if changed else "unchanged"


def by_hand(item: T, fields: Mapping[str, Any]) -> T:
    return replace(item, **fields, edited=tuple(sorted({*item.edited, *fields})))


def outcomes(operations: Sequence[Op], apply: Callable[[Op], Outcome]) -> tuple[Outcome, ...]:
    """`apply` checks everything before it changes anything, so a failure leaves no trace."""
    results = []
    for operation in operations:
        try:
            results.append(apply(operation))
        except (BadInput, NotFound) as error:
            results.append(Outcome(operation.op, "failed", detail=str(error), code=error.code))
    return tuple(results)


def common_fields(operation: Operation, grounds: Grounds) -> dict[str, Any]:
    """Those that every item has, as far as the operation gives them."""
    fields: dict[str, Any] = {}
    if operation.label is not None:
        fields["label"] = checked_label(operation.label)
    if operation.description is not None:
        fields["description"] = checked_text(operation.description, "a description")
    if operation.sources is not None:
        _require_few(operation.sources, "sources")
        fields["sources"] = tuple(_ground(grounds[each]) for each in operation.sources)
    return fields


def checked_label(label: str | None, what: str = "a label") -> str:
    if len(label or "") > MAX_LABEL_CHARACTERS or not (line := one_line(label or "")):
        raise BadInput(f"{what} must have 1 to {MAX_LABEL_CHARACTERS} characters")
    return line


def checked_text(text: str, what: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise BadInput(f"{what} may have at most {MAX_TEXT_CHARACTERS:,} characters")
    return "\n".join(map(one_line, text.strip().splitlines()))


def checked_list(texts: Sequence[str], what: str) -> tuple[str, ...]:
    _require_few(texts, what)
    return tuple(dict.fromkeys(checked_label(text, f"each of the {what}") for text in texts))


def checked_year(year: int | None) -> int | None:
    if year and not 0 < year <= 9999:
        raise BadInput("a year must be between 1 and 9999, or 0 for none")
    return year or None


def checked_url(url: str) -> str:
    """Pages make links of these, so no other scheme gets in."""
    url = checked_text(url, "an address")
    if url and (not url.lower().startswith(("http://", "https://")) or len(url.split()) > 1):
        raise BadInput("an address must start with http:// or https://, and hold no space")
    return url


def shown(name: str) -> str:
    return f"“{one_line(name[:SHOWN_CHARACTERS])}”"


def _require_few(listed: Sequence[object], what: str) -> None:
    if len(listed) > MAX_LISTED:
        raise BadInput(f"an item may have at most {MAX_LISTED} {what}")


def _ground(found: Ground | BadInput | NotFound) -> Ground:
    if isinstance(found, Ground):
        return found
    raise found
