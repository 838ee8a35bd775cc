"""What a report says of its own standing: whether it is signed, what is open, what was decided."""

from collections.abc import Iterator
from typing import Literal

from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import Report, ReportConflict, ReportDecision
from factdesk.gateway.render.elements import Notice, Text
from factdesk.gateway.render.needs import gaps_told
from factdesk.gateway.render.text import because, clip, unwrap, without_stop

OPEN_ITEMS_ON_TOP = 3  # more than these would push the answer off the first page
_QUOTED_COLUMNS = 400


def standing_of(report: Report) -> Literal["draft", "accepted", "stale"]:
    """Only a changed source opens an item in a report that has been accepted."""
    if not report.accepted:
        return "draft"
    return "stale" if report.open_items else "accepted"


def is_settled(report: Report) -> bool:
    """Whether its notice would only say who accepted it."""
    is_whole = all(need.state == "answered" for need in report.needs)
    is_filled = not any(b.kind == "placeholder" for s in report.sections for b in s.blocks)
    signed = report.accepted
    is_plain = signed and not (signed.reservations or signed.scope or signed.ai_disclosure)
    return bool(is_plain and is_whole and is_filled and not (report.open_items or report.overrides))


def notice_of(report: Report, say: Phrases) -> Notice:
    count = len(report.open_items)
    items = tuple(item.description for item in report.open_items if count <= OPEN_ITEMS_ON_TOP)
    if signed := report.accepted:
        told = [
            _decided("accepted_by", signed, report, say),
            say("accepted_overrides", count=len(report.overrides)) if report.overrides else "",
            say("accepted_stale" if items else "accepted_stale_see_items") if count else "",
        ]
        text = say.join("space", told)
    elif report.returned and not count:
        text = _decided("returned_by", report.returned, report, say)
    else:
        key = "draft_open" if items else "draft_see_items" if count else "draft_ready"
        text = say(key, version=report.version, count=count)
    places = sum(b.kind == "placeholder" for s in report.sections for b in s.blocks)
    found_nothing = any(item.kind == "no_claims" for item in report.open_items)
    is_whole = all(need.state in ("answered", "disputed") for need in report.needs)
    gaps = "" if is_whole or (found_nothing and len(report.needs) == 1) else gaps_told(report, say)
    unfilled = [gaps, say("placeholders", count=places) if places else ""]
    parts = [*unfilled, text] if items else [text, *unfilled]  # a list follows its colon
    standing = standing_of(report)
    text = say.join("space", [say("stale_since") if standing == "stale" else "", *parts])
    return Notice((Text(say(standing), "strong"), Text(say("colon") + text)), items)


def overrides_of(report: Report, say: Phrases) -> Iterator[str]:
    for decision in report.overrides:
        who, time = unwrap(decision.person), say.time(decision.time)
        text = say(f"decided_{decision.action}", person=who, time=time)
        if decision.subject:
            text = because(text, clip(decision.subject, _QUOTED_COLUMNS), say)
        lapsed = say("decided_lapsed") if decision.lapsed else ""
        yield say.join("space", [text + say("stop"), *_terms(decision, say), lapsed])


def how_it_stands(conflict: ReportConflict, say: Phrases) -> str:
    """What the sources differ on, and then what the report does about it."""
    if not conflict.needs_person:
        return say("conflict_superseded")
    number = next((n for n, side in enumerate(conflict.sides, 1) if side.state == "chosen"), 0)
    decision = conflict.decision
    person = unwrap(decision.person) if decision else ""
    told = [
        without_stop(conflict.reason) + say("stop") if conflict.reason else "",
        say(f"conflict_{conflict.outcome}", person=person, number=number),
        say("reason", text=without_stop(decision.reason)) if decision and decision.reason else "",
    ]
    return say.join("space", told)


def _decided(key: str, decision: ReportDecision, report: Report, say: Phrases) -> str:
    who, time = unwrap(decision.person), say.time(decision.time)
    text = say(key, person=who, version=report.version, time=time)
    return say.join("space", [text, *_terms(decision, say)])


def _terms(decision: ReportDecision, say: Phrases) -> list[str]:
    terms = {
        "decided_text": clip(decision.text, _QUOTED_COLUMNS),
        "reason": decision.reason,
        "decided_scope": decision.scope,
        "reservations": decision.reservations,
        "ai_disclosure": decision.ai_disclosure,
        "refresh_on": say.date(decision.refresh_on),
    }
    return [say(key, text=without_stop(value)) for key, value in terms.items() if value]
