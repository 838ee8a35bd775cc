"""Where a story line stands now: what holds, what is open, and what to suggest.

It is worked out from the present state alone. The store keeps a suggestion only if the review that
gives it also found the item that it hangs on, so suggestions come from changes and come once.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from factdesk.agents.story.record_events import Decided, RecordEvent
from factdesk.agents.story.reports import Version, Wordings
from factdesk.agents.story.wording import LINE_CHARACTERS, lines, short
from factdesk.contracts.gate import OpenItem
from factdesk.contracts.story.findings import CurrentItems, Holders, NewItem, NewSuggestion
from factdesk.contracts.story.graph import SuggestionKind
from factdesk.contracts.summary import answers_of

MOST_FINDINGS = 3
MOST_DECISIONS = 3


@dataclass(frozen=True)
class Situation:
    head: Version  # the newest record's present report
    open_items: Sequence[OpenItem]
    decisions: Sequence[Decided]  # on every version, the oldest first
    wishes: Sequence[RecordEvent]  # made since the newest record began
    changes: Sequence[RecordEvent]  # to the sources of `head`, and of the report last accepted
    wordings: Wordings

    @cached_property
    def holding(self) -> list[Decided]:
        last = {each.subject: each for each in self.decisions}
        return [each for each in self.decisions if last[each.subject] is each]

    @property
    def verdict(self) -> Decided | None:
        """The last decision on a report as a whole."""
        return next((each for each in self.holding if not each.subject), None)

    @cached_property
    def open_events(self) -> list[NewItem]:
        """One for each kind. Conflicts and changed sources have items of their own."""
        make, say, events = self.head.make, self.head.say, []
        for kind in dict.fromkeys(item.kind for item in self.open_items):
            if kind not in ("conflict", "source_changed"):
                items = [item for item in self.open_items if item.kind == kind]
                texts = [item.text for item in items if item.text]
                events.append(
                    make.item(
                        make.id("evt", self.head.record_id, kind, *texts),
                        *("event", "discussion", say("about", say(kind), self.head.title)),
                        text=lines(*say.each("item_text", texts)),
                        at=make.source.saying(texts[0] if texts else ""),
                        passing=True,
                    )
                )
        return events

    @cached_property
    def summary(self) -> NewItem:
        head, say = self.head, self.head.say
        answers = answers_of(head.content, head.supported & head.sentences.keys())
        findings = dict(list(answers.items())[:MOST_FINDINGS])
        told = say.each("found", [*findings.values()])
        told += [] if head.statements else [say("states_nothing")]
        # It may repeat the words of two records, no more.
        others = [d.source.holders.record_id for d in self.holding]
        other = next((id_ for id_ in reversed(others) if id_ != head.record_id), None)
        shown = [d for d in self.holding if d.source.holders.record_id in (head.record_id, other)]
        shown = shown[-MOST_DECISIONS:]
        for each in shown:
            told.append(self._decision_line("decided", each))
            was = replaced_by(each, self.decisions)
            if (
                was
                and each.overturns(was)
                and was.source.holders.record_id in (head.record_id, other)
            ):
                told.append(self._decision_line("earlier", was))
        told += [] if shown else [say("undecided")]
        changes = [c for c in self.changes if c.source.holders.record_id in (head.record_id, other)]
        since = list(dict.fromkeys(change.event.title for change in changes))
        if shown and shown[-1].decision.package_digest != head.digest:
            since.append(say("new_version", head.label))
        if shown:
            told.append(say("since", say("and").join(since)) if since else say("unchanged"))
        if counts := Counter(item.kind for item in self.open_items):
            kinds = (say("times", say(k), n) if n > 1 else say(k) for k, n in counts.items())
            told.append(say("open", say("and").join(kinds)))
        told += say.each("wished", [wish.event.title for wish in self.wishes])
        grounds = [*shown, *(c for c in changes if not c.source.holders.document_id)]
        moved = (each.source.time for each in (*self.decisions, *self.changes, *self.wishes))
        at = head.make.source.saying(next(iter(findings), head.title))
        return head.make.item(
            head.make.id("sum", head.make.source.id, *told),
            *("summary", "stage", say("about", say("stage", head.label), head.title), lines(*told)),
            references=(at, *(each.source.saying() for each in grounds)),
            holders=Holders(head.record_id, other),
            time=max([head.time, *moved]) + 1e-4,  # after all that it sums up
            basis="inference",
            passing=True,
        )

    def _decision_line(self, key: str, decided: Decided) -> str:
        say, decision, what = self.head.say, decided.decision, decided.what
        if decision.text:
            what = say("report", what, short(decision.text, LINE_CHARACTERS // 2))
        if decision.reason:
            what = say("because", what, short(decision.reason, LINE_CHARACTERS))
        day = datetime.fromtimestamp(decided.source.time, UTC).date()
        return say(key, day, what)

    @cached_property
    def hints(self) -> list[NewSuggestion]:
        return [*self._open(), *self._contradictions(), *self._overturned(), *self._stale()]

    def standing(self) -> CurrentItems:
        head = self.head
        ids = {
            head.claim_id(text, self.wordings) for text in head.statements.keys() - head.set_aside
        }
        ids.update(each.id for each in (*head.relations(self.wordings), *self.open_events))
        ids.update(each.event.id for each in self.holding)
        ids.update(hint.id for hint in self.hints)
        return CurrentItems(head.line_id, frozenset({*ids, self.summary.id}))

    def _hint(
        self, kind: SuggestionKind, on: NewItem, title: str, text: str, *grounds: str
    ) -> NewSuggestion:
        id_ = self.head.make.id("sug", kind, on.id)
        return NewSuggestion(
            id_, kind, on.line_id, on.id, short(title), text, (on.id, *grounds), True
        )

    def _open(self) -> Iterator[NewSuggestion]:
        head, say, title = self.head, self.head.say, short(self.head.title)
        for event in self.open_events:
            advice = say("do_settle" if head.statements else "do_find", title)
            yield self._hint("open_item", event, event.title, lines(event.text, advice))
        last = self.verdict
        if last and last.decision.package_digest == head.digest:
            key = {"return": "was_returned", "defer": "was_deferred"}.get(last.decision.action)
            was = replaced_by(last, self.decisions)
            if key and not (was and last.overturns(was)):  # which has a suggestion of its own
                yield self._hint("open_item", last.event, say(key, title), last.event.text)
        for wish in self.wishes:
            text = lines(wish.event.title, say("do_regenerate", title))
            yield self._hint("open_item", wish.event, say("was_wished", title), text)

    def _contradictions(self) -> Iterator[NewSuggestion]:
        head, say = self.head, self.head.say
        unsettled = {item.conflict_id for item in self.open_items if item.kind == "conflict"}
        for conflict in (each for each in head.conflicts if each.id in unsettled):
            if link := next(head.contrasts(conflict, self.wordings), None):
                sides = [side.text for side in conflict.sides]
                yield self._hint(
                    "contradiction",
                    link,
                    say("about", say("disagreement"), head.title),
                    lines(*say.each("side", sides), say("do_choose")),
                    *(head.claim_id(text, self.wordings) for text in sides),
                )

    def _overturned(self) -> Iterator[NewSuggestion]:
        say = self.head.say
        for now in self.holding:
            if (earlier := replaced_by(now, self.decisions)) and now.overturns(earlier):
                what = (say("was", earlier.what), say("now", now.what))
                text = lines(*what, now.event.text, say("do_tell"))
                title = say("was_revised", self.head.title)
                yield self._hint("revised_decision", now.event, title, text, earlier.event.id)

    def _stale(self) -> Iterator[NewSuggestion]:
        say, title = self.head.say, short(self.head.title)
        signed = self.verdict if self.verdict and self.verdict.decision.action == "accept" else None
        is_open = any(item.kind == "source_changed" for item in self.open_items)
        for change in self.changes:
            event, record_id = change.event, change.source.holders.record_id
            if record_id == self.head.record_id and not is_open:
                continue  # a person has seen it, and let the report stand
            text = lines(event.title, event.text, say("do_refresh", title))
            if signed and signed.source.holders.record_id == record_id:
                heading = say("accepted_changed", title)
                yield self._hint("source_changed", event, heading, text, signed.event.id)
            else:
                heading = say("about", say("source_changed"), title)
                yield self._hint("open_item", event, heading, text)


def replaced_by(now: Decided, decisions: Sequence[Decided]) -> Decided | None:
    earlier = decisions[: decisions.index(now)]
    return next((each for each in reversed(earlier) if each.subject == now.subject), None)
