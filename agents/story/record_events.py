"""What happened to a record after its report: decisions, messages, and changes to its sources."""

import dataclasses
from dataclasses import dataclass

from msgspec.structs import replace

from factdesk.agents.story.differences import Difference, difference
from factdesk.agents.story.items import ItemBuilder
from factdesk.agents.story.reports import Version, Wordings
from factdesk.agents.story.statements import kind_of
from factdesk.agents.story.wording import Wording, lines, short
from factdesk.agents.text.sentences import sentences
from factdesk.contracts.decisions import PACKAGE_ACTIONS, Decision
from factdesk.contracts.item_keys import conflict_key
from factdesk.contracts.package import Content
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.story.findings import Holders, NewItem, Snapshot, story_id
from factdesk.contracts.story.graph import EventKind, SourceKind

MOST_ANSWER_SENTENCES = 3
_TOLD = ("reason", "text", "item_text", "scope", "reservations", "refresh_on")


@dataclass(frozen=True)
class RecordEvent:
    """A source, and the one event that it stands for."""

    make: ItemBuilder
    event: NewItem
    is_wish: bool = dataclasses.field(default=False, kw_only=True)

    @property
    def source(self) -> Snapshot:
        return self.make.source


@dataclass(frozen=True)
class Decided(RecordEvent):
    decision: Decision
    say: Wording
    what: str  # who did what, without the record's title

    @property
    def subject(self) -> str:
        """A later decision on the same subject takes its place."""
        decision = self.decision
        return "" if decision.action in PACKAGE_ACTIONS else decision.item_text or decision.item

    def overturns(self, earlier: "Decided") -> bool:
        """Accepting what was returned and then reworked is no change of mind."""
        new, old = self.decision, earlier.decision
        if (new.action, new.text) == (old.action, old.text) or old.action in ("defer", "send_back"):
            return False
        return (
            bool(self.subject) or old.action == "accept" or new.package_digest == old.package_digest
        )


def source_id(user_id: str, record_id: str | None, origin: str) -> str:
    return story_id("ssrc", user_id, record_id, origin)


def _happening(
    on: Version, source: Snapshot, kind: EventKind, text: str, *, passing: bool = False
) -> tuple[ItemBuilder, NewItem]:
    make = ItemBuilder(on.user_id, source)
    event = make.item(make.id("evt", source.id), "event", kind, source.title, text, passing=passing)
    return make, event


def _source(
    on: Version, held: Holders, kind: SourceKind, origin: str, title: str, text: str, time: float
) -> Snapshot:
    id_ = source_id(on.user_id, held.record_id, origin)
    return Snapshot(id_, kind, on.line_id, held, origin, short(title), lines(title, text), time)


def decided(on: Version, record_id: str, label: str, decision: Decision, time: float) -> Decided:
    """`on` is any version of the story line; `label` names the one that was decided on."""
    say = on.say
    told = [say(name, value) for name in _TOLD if (value := getattr(decision, name))]
    text = lines("" if decision.reason else say("no_reason"), *told)
    what = say(decision.action, decision.person, label)
    title = say("about", what, on.title)
    source = _source(on, Holders(record_id), "decision", decision.id, title, text, time)
    return Decided(*_happening(on, source, "decision", text, passing=True), decision, say, what)


def consequences(
    now: Decided, earlier: Decided | None, on: Version | None, wordings: Wordings
) -> list[NewItem]:
    """`on` is the version that was decided on, where it still has that digest."""
    make, decision, found = now.make, now.decision, []
    if earlier and now.overturns(earlier):
        title = now.say("replaces", earlier.what)
        holders = now.event.holders.joined(earlier.event.holders)
        found.append(
            make.relation("contrasts", now.event.id, earlier.event.id, title, holders=holders)
        )
    if on and decision.action == "accept":
        title = on.say("claim_verified", decision.person)
        for text in (text for text in on.sentences if text in on.supported):
            entity, entry = make.change(on.claim(text, wordings), "verified", title)
            found += [entity, replace(entry, references=now.event.references)]
    if on and decision.action == "choose_side" and decision.text in on.statements:
        side = on.claim(decision.text, wordings)
        title = on.say("chosen", decision.person)
        found.append(
            make.relation("supports", now.event.id, side.id, title, passages=side.passages)
        )
        rivals = (x.sides for x in on.conflicts if conflict_key(x) == decision.item)
        for text in (s.text for sides in rivals for s in sides if s.text != decision.text):
            other, title = on.claim(text, wordings), on.say("set_aside", decision.person)
            found.append(
                make.relation("contrasts", now.event.id, other.id, title, passages=other.passages)
            )
    return found


def said(
    on: Version,
    message_id: str,
    kind: str,
    person: str,
    text: str,
    time: float,
    answer: Content | None,
) -> RecordEvent:
    say = on.say
    whole = text if short(say(kind, person, text)).endswith("…") else ""
    answered = dataclasses.replace(on, content=answer) if answer else None
    stated = list(answered.statements)[:MOST_ANSWER_SENTENCES] if answered else []
    reply = say("answer", " ".join(stated)) if stated else say("no_answer")
    reply = reply if kind == "question" else ""
    title = say(kind, person, text)
    source = _source(on, Holders(on.record_id), "message", message_id, title, reply, time)
    decides = kind == "wish" and kind_of(text) == "decision"
    make, event = _happening(
        on, source, "decision" if decides else "discussion", lines(whole, reply)
    )
    if answered:
        cited = [c for text in stated for c in answered.statements[text][:1]]
        event = replace(event, passages=answered.passages(cited))
    event = replace(event, basis="inference") if decides else event
    return RecordEvent(make, event, is_wish=kind == "wish")


def source_changed(
    on: Version, old: SourceCard, time: float, *, withdrawn: bool, text_now: str | None
) -> RecordEvent:
    """`text_now` is the newest version's, if the user may read it."""
    say = on.say
    cited = [c for each in on.statements.values() for c in each if c.source_id == old.id]
    cited = [citation for citation in cited if citation.quote]  # not purged
    passages = on.passages(list(dict.fromkeys(cited)))
    quotes = list(dict.fromkeys(citation.quote for citation in cited))
    told = say.each("cited", quotes)
    held = Holders(on.record_id)
    if text_now is not None:
        lost = [quote for quote in quotes if quote not in text_now]
        told = [say("passages_lost", len(lost), len(quotes)) if lost else say("passages_kept")]
        was = [each for quote in lost for each in sentences(quote) if each not in text_now]
        changed = difference(was, sentences(text_now) if was else [])
        told += Difference(changed.revised, [], changed.removed).told(say)
        held = Holders(on.record_id, document_id=old.document_id) if changed.revised else held
    title = say("source_withdrawn" if withdrawn else "source_replaced", old.title)
    source = _source(on, held, "source_change", old.id, title, lines(*told), time)
    make, event = _happening(on, source, "change", lines(*told))
    return RecordEvent(make, replace(event, passages=passages))
