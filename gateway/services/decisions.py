"""A named person's decisions. Each is made on one digest, and is refused on any other."""

import time
from typing import Literal

from factdesk.contracts.decisions import Decision
from factdesk.contracts.errors import BadInput, Forbidden, WrongState
from factdesk.contracts.gate import OpenItem, Ruling
from factdesk.contracts.people import User
from factdesk.gateway.services.reports import dossier_of
from factdesk.store import packages, records
from factdesk.store.database import Database
from factdesk.store.values import iso_time, new_id

Action = Literal["accept", "override"]
MAX_REASON_CHARACTERS = 10_000


class Decisions:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def decide(
        self, user: User, record_id: str, action: Action, digest: str, reason: str, item: str = ""
    ) -> tuple[Decision, Ruling]:
        if len(reason) > MAX_REASON_CHARACTERS:
            raise BadInput(f"the reason is longer than {MAX_REASON_CHARACTERS:,} characters")
        async with self._db.write() as connection:
            record = await records.visible(connection, user, record_id, lock=True)
            if not user.may_decide:
                raise Forbidden("only an editor or an admin may decide")
            if record.status == "running":
                raise WrongState("this record is running", code="already_running")
            dossier = await dossier_of(connection, record)
            if digest != dossier.package.digest:
                raise WrongState("that is not the newest version's digest", code="stale_digest")
            settled = None
            if action == "accept":
                _check_acceptable(dossier.ruling)
            else:
                settled = _to_override(dossier.ruling, item, reason)
            decision = Decision(
                id=new_id("dec"),
                action=action,
                person=user.name,
                time=iso_time(time.time()),
                package_digest=digest,
                reason=reason.strip(),
                item=settled.key if settled else "",
                item_text=settled.text if settled else "",
            )
            return decision, await packages.decide(connection, dossier.package, user, decision)


def _check_acceptable(ruling: Ruling) -> None:
    if ruling.accepted:
        raise WrongState(
            f"{ruling.accepted.person} has already accepted this version", code="already_accepted"
        )
    if ruling.open_items:
        raise WrongState(
            f"it cannot be accepted while it is {ruling.state}, "
            f"with {len(ruling.open_items)} open item(s)",
            code="gate_closed",
        )


def _to_override(ruling: Ruling, key: str, reason: str) -> OpenItem:
    if not reason.strip():
        raise BadInput("an override needs a reason", code="reason_needed")
    item = next((item for item in ruling.open_items if item.key == key), None)
    if item is None:
        raise WrongState(f"there is no open item {key!r}", code="item_not_open")
    if item.kind == "no_claims":
        raise WrongState("a report with no evidence cannot be accepted", code="gate_closed")
    return item
