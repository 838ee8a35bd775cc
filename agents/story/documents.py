"""A version of a library document: what it is, what it tells of, and how it changed."""

from msgspec.structs import replace

from factdesk.agents.story.differences import difference
from factdesk.agents.story.items import ItemBuilder
from factdesk.agents.story.statements import events_in, first_day_in, kind_of, moment
from factdesk.agents.story.wording import Wording, lines, short
from factdesk.agents.text.normal import fold
from factdesk.agents.text.sentences import sentences
from factdesk.contracts.language import language_of
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.story.findings import NewItem, NewSuggestion, document_entity_id, story_id
from factdesk.contracts.story.graph import EventKind, Reference

OPENING_CHARACTERS = 200


def story_of(
    make: ItemBuilder, card: SourceCard, before: str | None
) -> tuple[list[NewItem], list[NewSuggestion]]:
    """`before` is the text of the version that it replaced."""
    source, about = make.source, card.about
    say = Wording(language_of(source.text[:2000]))
    opening = source.at(0, OPENING_CHARACTERS)
    facts = (card.name, about.issuer, about.number, about.version, about.date)
    entity = make.item(
        *(document_entity_id(make.user_id, card.document_id), "entity", "document", card.title),
        text=" · ".join(filter(None, facts)),
        at=opening,
        key=story_id("title", make.user_id, fold(about.title)) if about.title else None,
    )
    found = [
        told_event(make, card, kind, source.at(start, end), time)
        for kind, start, end, time in events_in(source.text)
    ]
    if before is None:
        return [*make.change(entity, "added", say("document_added")), *found], []
    changed = difference(sentences(before), sentences(source.text))
    first = next(iter([*changed.revised, *changed.added]), "")
    event = make.item(
        *(make.id("evt", source.id), "event", "change", say("document_revised", card.title)),
        text=lines(*changed.told(say)) or say("layout_only"),
        at=source.saying(first) if first else opening,
    )
    found += [*make.change(entity, "revised", say("version", card.version)), event]
    now = {old: new for new, old in changed.revised.items()}
    undone = [old for old in (*now, *changed.removed) if kind_of(old) == "decision"]
    if not undone:
        return found, []
    was = say.each("was", undone[:1]) + say.each("now", [now[t] for t in undone[:1] if t in now])
    hint = NewSuggestion(
        id=make.id("sug", event.id),
        kind="revised_decision",
        line_id=source.line_id,
        item_id=event.id,
        title=short(say("was_revised", card.title)),
        text=lines(*was, say("do_tell")),
        grounds=(event.id, entity.id),
    )
    return found, [hint]


def told_event(
    make: ItemBuilder,
    card: SourceCard | None,
    kind: EventKind,
    at: Reference,
    time: float | None = None,
) -> NewItem:
    """Without a `time`, a milestone is dated by its own words, and all else by its document."""
    dated = card.about.date if card else ""
    parts = [int(part) for part in dated.split("-")[:3] if part.isdecimal()]
    time = time or (first_day_in(at.quote) if kind == "milestone" else None)
    time = time or (moment(*parts) if parts else None) or make.source.time
    # "本法自…起施行" says nothing without the name of the law.
    say = Wording(language_of(at.quote))
    title = say("about", short(card.title, 50), at.quote) if card else at.quote
    event = make.item(make.id("evt", at.quote), "event", kind, title, at.quote, at)
    return replace(event, time=time)
