"""The steps that need no model. They settle a claim, or say what a model should read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from factdesk.agents.evidence.assertions import reports_a_run
from factdesk.agents.evidence.evidence import Evidence, Wanted, gather
from factdesk.agents.evidence.near_copy import (
    is_same,
    near_copies,
    objection,
    objection_to_pieces,
)
from factdesk.agents.evidence.qualifiers import cue, denial_after
from factdesk.agents.evidence.reading import Line, Reading
from factdesk.agents.evidence.reasons import reason
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.evidence.wording import chinese_names
from factdesk.agents.models.client import Pair
from factdesk.agents.text.quantities import Quantity, agree, comparable, date_parts
from factdesk.agents.text.terms import terms

COPY_CANDIDATES = 6
SAME_MATTER = 0.6  # the share of a claim's words that a line has when both speak of one thing
BEARS_ON = 0.3
MOST_COUNTED = 12

_BEFORE_OR_AFTER = re.compile(r"\b(?:before|after|prior to) (?:the )?$", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    """What is left for the model."""

    statement: Statement
    evidence: Evidence
    same_language: bool = True
    changed_clauses: tuple[Pair, ...] = ()  # of a near copy, to be read on their own as well
    alters_copy: bool = False  # it copies a sentence of the source, and changes or adds words
    caveat: str = ""  # to be said if it is not supported


def apply_rules(
    statement: Statement, wanted: Wanted, readings: list[Reading], lines: Sequence[Line]
) -> Ruling | Question:
    copies = near_copies(statement.text, lines[:COPY_CANDIDATES])
    if same := next(filter(None, (is_same(statement, copy) for copy in copies)), None):
        return same
    evidence = gather(wanted, readings, lines)
    if not evidence.lines:
        return Ruling("unknown", reason("nothing_found", statement.language))
    objected = (
        objection(statement, copies[0])
        if copies
        else objection_to_pieces(statement, [*evidence.lines, *lines[:COPY_CANDIDATES]])
    )
    if objected:
        return objected
    changed = tuple(copies[0].changed_clauses()) if copies else ()
    return settle(statement, evidence) or Question(
        statement, evidence, changed_clauses=changed, alters_copy=bool(copies) and copies[0].adds()
    )


def settle(
    statement: Statement, evidence: Evidence, *, same_language: bool = True
) -> Ruling | None:
    """What no model may overrule."""
    language, best = statement.language, evidence.lines[0]
    if reports_a_run(statement.text) and not reports_a_run(evidence.premise):
        return Ruling("unknown", reason("not_run", language))
    after = best.beside(1)
    if after and (denied := denial_after(after.text)) and not cue("denial", statement.text):
        return Ruling("unknown", reason("denied", language, denied), (best.cite(), after.cite()))
    if firm := [f for f in evidence.missing_figures if not _is_derived(f, evidence)]:
        return _missing_figure(statement, evidence, firm, same_language)
    for name in chinese_names(statement.text) if same_language else ():
        if not any(all(map(reading.has, terms(name))) for reading in evidence.readings):
            return _missing(statement, evidence, name, same_language)
    if statement.advice:
        return Ruling("supported", reason("figures_hold", language), evidence.spans)
    return None


def _is_derived(figure: Quantity, evidence: Evidence) -> bool:
    """Whether a reader could work it out from the evidence. The model then has to agree."""
    wanted, stated = evidence.wanted, [f for line in evidence.lines for f in line.figures]
    if figure.unit == "date":
        return bool(_BEFORE_OR_AFTER.search(wanted.text[: figure.start])) and any(
            f.unit == "date" for f in stated
        )
    years = [date_parts(f)[0] for f in stated if f.unit == "date" and f.value >= 10_000]
    if figure.unit in ("", "year") and any(
        0 <= b - a - figure.value <= 1 for a, b in permutations(years, 2)
    ):
        return True  # an age, or the time between two dates
    counted = figure.unit in ("", "ordinal", "times") and figure.value in range(MOST_COUNTED + 1)
    return counted and not _rivals(figure, wanted, evidence.lines[0])  # "his two sons"


def _rivals(claimed: Quantity, wanted: Wanted, line: Line) -> list[Quantity]:
    """The line's figures of the same kind that the claim does not use."""
    return [
        stated
        for stated in line.figures
        if comparable(stated, claimed) and not any(agree(stated, f) for f in wanted.figures)
    ]


def share_held(wanted: Wanted, held: set[str] | frozenset[str]) -> float:
    return len(wanted.terms & held) / (len(wanted.terms) or 1)


def _missing_figure(
    statement: Statement, evidence: Evidence, missing: list[Quantity], same_language: bool
) -> Ruling:
    wanted, best, claimed = evidence.wanted, evidence.lines[0], missing[0]
    written = statement.text[claimed.start : claimed.end]
    rivals = _rivals(claimed, wanted, best)
    if len(missing) == len(rivals) == 1 and share_held(wanted, best.terms) >= SAME_MATTER:
        stated = best.text[rivals[0].start : rivals[0].end]
        return Ruling(
            "reject", reason("differs", statement.language, stated, written), (best.cite(),)
        )
    return _missing(statement, evidence, written, same_language)


def _missing(statement: Statement, evidence: Evidence, what: str, same_language: bool) -> Ruling:
    related = not same_language or share_held(evidence.wanted, evidence.lines[0].terms) >= BEARS_ON
    why = reason("missing", statement.language, what)
    return Ruling("narrow" if related else "unknown", why, evidence.spans)
