"""A named person's decisions. Each is made on one digest, and is refused on any other."""

import time
from dataclasses import dataclass
from datetime import date

from factdesk.contracts import settling
from factdesk.contracts.decisions import PACKAGE_ACTIONS, Action, Decision
from factdesk.contracts.editing import Edit, Editor
from factdesk.contracts.errors import BadInput, Forbidden, WrongState
from factdesk.contracts.gate import OpenItem, ReviewState, Ruling
from factdesk.contracts.package import Content
from factdesk.contracts.people import User
from factdesk.contracts.values import Value
from factdesk.gateway.services.access import require_idle
from factdesk.gateway.services.current_quotes import cite_current
from factdesk.gateway.services.reports import dossier_of
from factdesk.gateway.services.reruns import section_revision
from factdesk.gateway.services.runs import Runs
from factdesk.store import packages, records
from factdesk.store.database import Database
from factdesk.store.values import iso_time, new_id, today

MAX_TEXT_CHARACTERS = 10_000
_ON_CONFLICTS = ("choose_side", "keep_both")


@dataclass(frozen=True)
class Resolve:
    """What a person has resolved."""

    action: Action
    package_digest: str
    reason: str = ""  # needed for all but `accept`; for `send_back` it is the note
    item: str = ""  # the key of an open item
    side: int = 0  # for `choose_side`, from 1
    text: str = ""  # for `rewrite`
    sentence_ids: tuple[str, ...] = ()  # for `trim`; none: every sentence that is open
    scope: str = ""
    reservations: str = ""
    ai_disclosure: str = ""
    refresh_on: date | None = None  # needed for `defer`
    after: str = ""  # the id of the accept, return or defer that this one knowingly replaces

    def validate(self) -> None:
        if self.action != "accept" and not self.reason.strip():
            raise BadInput(f"{self.action} needs a reason", code="reason_needed")
        if self.action == "defer" and not self.refresh_on:
            raise BadInput("defer needs the date on which to look again, in `refresh_on`")
        if self.action == "defer" and str(self.refresh_on) <= today():
            raise BadInput(f"`refresh_on` must be after today, {today()}", code="date_passed")
        if bool(self.item) == (self.action in PACKAGE_ACTIONS):
            raise BadInput(f"{self.action} {'takes no' if self.item else 'needs an'} `item`")
        for name in ("reason", "scope", "reservations", "ai_disclosure"):
            if len(getattr(self, name)) > MAX_TEXT_CHARACTERS:
                raise BadInput(f"`{name}` is longer than {MAX_TEXT_CHARACTERS:,} characters")


class Decided(Value, frozen=True):
    id: str
    decision: Decision
    review_state: ReviewState | None
    run_id: str | None  # where the decision changed the text, or sent it back


class Decisions:
    def __init__(self, db: Database, runs: Runs) -> None:
        self._db, self._runs = db, runs

    async def decide(self, user: User, record_id: str, resolve: Resolve) -> Decided:
        sent_back = resolve.action == "send_back" and user.may_decide
        selection = await self._runs.prepare(user, record_id) if sent_back else None
        async with self._db.write() as connection:
            record = await records.visible(connection, user, record_id, lock=True)
            if not user.may_decide:
                raise Forbidden("only an editor or an admin may decide")
            resolve.validate()
            require_idle(record)
            dossier = await dossier_of(connection, record)
            package, ruling, content = dossier.package, dossier.ruling, dossier.to_revise
            if resolve.package_digest != package.digest:
                raise WrongState("that is not the newest revision's digest", code="stale_digest")
            item = _allowed(resolve, ruling, dossier.decisions[-1] if dossier.decisions else None)
            edited = _edited(content, ruling, item, resolve, user.name)
            if edited and item and item.sentence_id and resolve.action == "rewrite":
                bench = Editor(edited, user.name)
                if cited := await cite_current(connection, user, dossier, bench, item.sentence_id):
                    bench.apply(Edit("edit_sentence", item.sentence_id), cited)
                    edited = bench.content()
            decision = _decision(user, resolve, item, content)
            await packages.decide(connection, package, user, decision)
            run_id = None
            if edited:
                run_id = await self._runs.save(connection, record, edited)
            elif item and sent_back:
                section_id = settling.section_of(content, item)
                revision = section_revision(content, section_id, resolve.reason)
                run_id = await self._runs.begin(connection, record, "rerun", revision, selection)
            state = (await records.get(connection, record_id)).review_state
        return Decided(decision.id, decision, state, run_id)


def _allowed(resolve: Resolve, ruling: Ruling, last: Decision | None) -> OpenItem | None:
    """Raises unless the decision can be made now. Returns the item that it is about."""
    action = resolve.action
    if action == "accept" and ruling.open_items:
        raise WrongState(
            f"it cannot be accepted while it is {ruling.state}, "
            f"with {len(ruling.open_items)} open item(s)",
            code="gate_closed",
        )
    if last and last.package_digest == resolve.package_digest and _is_beaten_by(last, resolve):
        raise WrongState(
            f"{last.person} has decided first ({last.action}, {last.id})", code="already_decided"
        )
    if action in PACKAGE_ACTIONS:
        return None
    item = next((item for item in ruling.open_items if item.key == resolve.item), None)
    if item is None:
        raise WrongState(f"there is no open item {resolve.item!r}", code="item_not_open")
    if item.kind == "no_claims" and action != "send_back":
        raise WrongState("a report with no evidence cannot be accepted", code="gate_closed")
    if action in _ON_CONFLICTS and item.kind != "conflict":
        raise BadInput(f"{action} is for a conflict")
    if action == "keep_unverified" and not item.sentence_id:
        raise BadInput("keep_unverified is for a sentence")
    return item


def _is_beaten_by(last: Decision, resolve: Resolve) -> bool:
    """Says whether another editor has decided this version since the caller last looked."""
    both_on_package = last.action in PACKAGE_ACTIONS and resolve.action in PACKAGE_ACTIONS
    return both_on_package and resolve.after != last.id


def _edited(
    content: Content, ruling: Ruling, item: OpenItem | None, resolve: Resolve, person: str
) -> Content | None:
    if resolve.action == "trim":
        items = () if resolve.sentence_ids else ruling.open_items
        return settling.remove(content, items, person, resolve.sentence_ids)
    if item and resolve.action == "choose_side":
        return settling.choose_side(content, item, resolve.side, person)
    if item and resolve.action == "rewrite":
        return settling.rewrite(content, item, resolve.text, person)
    if item and resolve.action == "remove":
        return settling.remove(content, [item], person)
    return None


def _decision(user: User, resolve: Resolve, item: OpenItem | None, content: Content) -> Decision:
    text = resolve.text if resolve.action == "rewrite" else ""
    if (
        resolve.action == "choose_side"
        and item
        and (conflict := settling.conflict_of(content, item))
    ):
        text = conflict.sides[resolve.side - 1].text
    return Decision(
        id=new_id("dec"),
        action=resolve.action,
        person=user.name,
        time=iso_time(time.time()),
        package_digest=resolve.package_digest,
        reason=resolve.reason.strip(),
        item=item.key if item else "",
        item_text=item.text if item else "",
        text=text,
        scope=resolve.scope.strip(),
        reservations=resolve.reservations.strip(),
        ai_disclosure=resolve.ai_disclosure.strip(),
        refresh_on=resolve.refresh_on.isoformat() if resolve.refresh_on else "",
    )
