"""Links between entities of different story lines and documents. Nothing is ever merged."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from factdesk.agents.story.wording import LINE_CHARACTERS, Wording, lines, short
from factdesk.agents.text.quantities import Quantity, quantities
from factdesk.agents.text.quantity_agreement import agree, comparable
from factdesk.agents.text.years import is_measure
from factdesk.contracts.language import language_of
from factdesk.contracts.story.findings import NewItem, NewSuggestion, story_id
from factdesk.contracts.story.graph import Basis, RelationKind

MOST_LINKS = 2  # of one entity; a name in a hundred reports needs no five thousand links
RECURS_AT = 3


def links(
    user_id: str, new: Sequence[NewItem], known: Sequence[NewItem]
) -> tuple[list[NewItem], list[NewSuggestion]]:
    """`known` are stored entities that share a key with one of the new."""
    by_key: dict[str | None, dict[str, NewItem]] = defaultdict(dict)
    for entity in known:
        by_key[entity.key][entity.id] = entity
    found, hints, figures = [], [], cache(_figures)
    for entity in new:
        peers = [
            peer
            for peer in reversed(by_key[entity.key].values())
            if peer.state and _place(peer) != _place(entity)
        ]
        by_key[entity.key].setdefault(entity.id, entity)
        clashing: list[NewItem] = []
        if entity.kind == "claim":
            # With two figures apart, one of them names another thing: route 1 and route 3.
            apart = [(_apart(figures(entity.text), figures(p.text)), p) for p in peers]
            peers, clashing = ([p for n, p in apart if n == count] for count in (0, 1))
        for peer in (clashing or peers)[:MOST_LINKS]:
            if link := _link(user_id, entity, peer, clashes=bool(clashing)):
                found.append(link)
                hints += [_contradiction(user_id, link, entity, peer)] if clashing else []
        confirmed = any(peer.basis == "confirmed" for peer in by_key[entity.key].values())
        if entity.kind == "name" and len(peers) + 1 >= RECURS_AT and not confirmed:
            hints.append(_recurring(user_id, entity, peers))
    return found, hints


def _place(entity: NewItem) -> str | None:
    return entity.line_id if entity.holders.record_id else entity.holders.document_id


def _figures(text: str) -> list[Quantity]:
    return [each for each in quantities(text) if is_measure(each)]


def _apart(mine: Sequence[Quantity], theirs: Sequence[Quantity]) -> int | None:
    """How many figures differ, or None if they do not measure the same things."""
    pairs = list(zip(mine, theirs, strict=False))
    if len(mine) != len(theirs) or not all(comparable(a, b) for a, b in pairs):
        return None
    return sum(not agree(a, b) for a, b in pairs)


def _link(user_id: str, entity: NewItem, peer: NewItem, *, clashes: bool) -> NewItem | None:
    if (holders := entity.holders.joined(peer.holders)) is None:
        return None
    say = Wording(language_of(entity.text))
    kind: RelationKind = "contrasts" if clashes else "related"
    basis: Basis = "inference" if entity.kind == "claim" and not clashes else "to_check"
    title = {"name": "same_name", "document": "same_title"}.get(entity.kind, "same_statement")
    ends = (entity, peer)
    return NewItem(
        id=story_id("rel", user_id, kind, *sorted(end.id for end in ends)),
        type="relation",
        kind=kind,
        line_id=entity.line_id,
        holders=holders,
        time=entity.time,
        title=short(say("figures_differ" if clashes else title, entity.title)),
        text=lines(*dict.fromkeys(short(end.text, LINE_CHARACTERS) for end in ends)),
        references=tuple(at for end in ends for at in end.references[:1]),
        passages=tuple(dict.fromkeys(at for end in ends for at in end.passages[:1])),
        basis=basis,
        from_id=entity.id,
        to_id=peer.id,
    )


def _contradiction(user_id: str, link: NewItem, entity: NewItem, peer: NewItem) -> NewSuggestion:
    say = Wording(language_of(entity.text))
    sides = [entity.text, peer.text]
    id_ = story_id("sug", user_id, *sorted(sides))  # however many reports repeat the two
    text = lines(*say.each("side", sides), say("do_compare"))
    grounds = (link.id, entity.id, peer.id)
    return NewSuggestion(id_, "contradiction", link.line_id, link.id, link.title, text, grounds)


def _recurring(user_id: str, entity: NewItem, peers: Sequence[NewItem]) -> NewSuggestion:
    say = Wording(language_of(entity.text))
    return NewSuggestion(
        id=story_id("sug", user_id, entity.key),
        kind="recurring_entity",
        line_id=entity.line_id,
        item_id=entity.id,
        title=short(say("recurs", entity.title)),
        text=say("do_confirm", len(peers) + 1),
        grounds=(entity.id, *(peer.id for peer in peers)),
    )
