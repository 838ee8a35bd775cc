"""The steps that need no model. They settle a claim, or say what a model should read."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from factdesk.agents.evidence.assertions import reports_a_run
from factdesk.agents.evidence.evidence import SAYS_ENOUGH, Evidence, Wanted, gather
from factdesk.agents.evidence.figures import Binding, bind, claimed_figures, stated_figures
from factdesk.agents.evidence.near_copy import is_same, near_copies, objection, objection_to_pieces
from factdesk.agents.evidence.overreach import overreach
from factdesk.agents.evidence.parties import Parties
from factdesk.agents.evidence.premise import premise_of
from factdesk.agents.evidence.proposals import undecided
from factdesk.agents.evidence.reading import Line, Reading
from factdesk.agents.evidence.reasons import reason, short
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.evidence.sums import sum_for
from factdesk.agents.evidence.wording import chinese_names
from factdesk.agents.models.client import Pair
from factdesk.agents.text.quantities import Quantity, date_parts, quantities
from factdesk.agents.text.quantity_agreement import agree, comparable, implies
from factdesk.agents.text.terms import terms

COPY_CANDIDATES = 6
SAME_MATTER = 0.6  # the share of a claim's words that a line has when both speak of one thing
BEARS_ON = 0.3
MOST_COUNTED = 12

_THAT_YEAR = re.compile("(?:过去|这|新的)的?一年(?![半多零])|一年[来里]")  # a period, and no amount
_BEFORE_OR_AFTER = re.compile(r"\b(?:before|after|prior to) (?:the )?$", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    """What is left for the model."""

    statement: Statement
    evidence: Evidence
    changed_clauses: tuple[Pair, ...] = ()  # of a near copy, to be read on their own as well
    alters_copy: bool = False  # it copies a sentence of the source, and changes or adds words
    caveat: str = ""  # to be said if it is not supported

    @cached_property
    def premise(self) -> str:
        return premise_of(self.evidence, self.statement.superseded)


def apply_rules(
    statement: Statement,
    wanted: Wanted,
    parties: Parties,
    readings: list[Reading],
    lines: Sequence[Line],
) -> Ruling | Question:
    """`lines` are the shortlist, with those of other parties."""
    own = [line for line in lines if not parties.stranger(line)]
    copies = near_copies(statement.text, own[:COPY_CANDIDATES])
    if same := next(filter(None, (is_same(statement, copy) for copy in copies)), None):
        return same
    bindings = bound(wanted, parties, lines)
    matched = [binding.match.line for binding in bindings if binding.match]
    whole = [] if statement.only_cited else readings
    evidence = Evidence(wanted, gather(wanted, readings, own, matched, whole), own, parties)
    evidence = with_figures(evidence, bindings)
    # A line with other amounts is not what was copied, if another line has the claim's.
    copies = [copy for copy in copies if not (matched and copy.edits) or copy.line in matched]
    objected = (
        objection(statement, copies[0])
        if copies
        else objection_to_pieces(statement, [*evidence.lines, *own[:COPY_CANDIDATES]])
    )
    if objected:
        return objected
    if lines and (stranger := _of_another(statement, evidence, lines[0])):
        return stranger
    if not evidence.lines:
        return Ruling("unknown", reason("nothing_found", statement.language))
    changed = tuple(copies[0].changed_clauses()) if copies else ()
    return settle(statement, evidence) or Question(
        statement, evidence, changed, alters_copy=bool(copies) and copies[0].adds()
    )


def bound(
    wanted: Wanted, parties: Parties, lines: Sequence[Line], *, by_words: bool = True
) -> list[Binding]:
    claimed = list(claimed_figures(wanted.text, wanted.figures, parties))
    return bind(claimed, stated_figures(lines), by_words=by_words) if claimed else []


def with_figures(evidence: Evidence, bindings: list[Binding]) -> Evidence:
    """With the sums that give the figures which no line has, and the lines of their operands."""
    loose = [binding.claimed for binding in bindings if not binding.match]
    stated = stated_figures(evidence.lines) if loose else []
    sums = {each: found for each in loose if (found := sum_for(each, bindings, stated))}
    return dataclasses.replace(evidence, bindings=bindings, sums=sums)


def _of_another(statement: Statement, evidence: Evidence, best: Line) -> Ruling | None:
    """When it is all but said, of somebody else, and little of it is said of the one named."""
    stranger, wanted = evidence.parties.stranger(best), evidence.wanted.terms
    wanted = wanted - evidence.parties.terms
    held = frozenset().union(*(line.terms for line in evidence.lines[:2]))
    theirs, own = (len(wanted & each) / (len(wanted) or 1) for each in (best.terms, held))
    if stranger and len(wanted) >= SAYS_ENOUGH and theirs >= SAME_MATTER and own < theirs / 2:
        return Ruling("narrow", reason("other_party", statement.language, stranger), (best.cite(),))
    return None


def settle(statement: Statement, evidence: Evidence) -> Ruling | None:
    """What no model may overrule."""
    language = statement.language
    if reports_a_run(statement.text) and not any(reports_a_run(x.text) for x in evidence.lines):
        return Ruling("unknown", reason("not_run", language))
    found = [*figure_faults(statement, evidence), *_date_faults(statement, evidence)]
    if found:
        return min(found, key=lambda ruling: ruling.verdict != "reject")
    for name in chinese_names(statement.text) if evidence.same_language else ():
        if not any(all(map(reading.has, terms(name))) for reading in evidence.readings):
            # The few lines that were gathered may all be from its other sources.
            cited = statement.sources if statement.only_cited else ()
            if len(cited) < 2 or not any(name in source.document.text for source in cited):
                return _missing(statement, evidence, name)
    return overreach(statement, evidence) or undecided(statement, evidence)


def figure_faults(statement: Statement, evidence: Evidence) -> Iterator[Ruling]:
    language = statement.language
    for binding in evidence.bindings:
        claimed, rival, near_miss = binding.claimed, binding.rival, binding.near_miss
        if claimed in evidence.sums or (binding.match and not rival):
            continue
        if not rival and not binding.match and _is_counted(claimed.figure, evidence):
            continue
        mismatch = claimed.mismatch(near_miss) if near_miss else None
        if rival:
            finer = implies(claimed.figure, rival.values[0])
            why = reason("differs", language, rival.written, claimed.written)
            yield Ruling("narrow" if finer else "reject", why, (rival.line.cite(),))
        elif near_miss and mismatch:
            why = reason(mismatch[0], language, short(mismatch[1]))
            yield Ruling("narrow", why, (near_miss.line.cite(),))
        elif bears_on(evidence) and any(map(claimed.is_given_by, stated_figures(evidence.lines))):
            yield Ruling("narrow", reason("elsewhere", language, claimed.written), evidence.spans)
        else:
            yield _missing(statement, evidence, claimed.written)


def _date_faults(statement: Statement, evidence: Evidence) -> Iterator[Ruling]:
    """Dates, and the ordinals that name a part or a period."""
    wanted, best = evidence.wanted, evidence.lines[0]
    amounts = {binding.claimed.figure for binding in evidence.bindings}
    missing = [f for f in wanted.figures if f not in amounts and not evidence.gives(f)]
    # The few lines that were gathered may lie further down the article that it names.
    articles = [f for each in statement.cited for f in quantities(each.locator.article)]
    # Or they may all be from one of the two editions that it names by their years.
    dates = (s.card.about.date[:4] for s in statement.sources if statement.editions)
    places = [*articles, *(f for year in dates for f in quantities(f"{year}年"))]
    missing = [f for f in missing if not any(agree(f, place) for place in places)]
    missing = [f for f in missing if not _is_counted(f, evidence)]
    for claimed in missing[:1]:
        written = statement.text[slice(*claimed.span)]
        rivals = [f for f in _unused(claimed, wanted, best) if _as_fine(f, claimed)]
        if len(missing) == len(rivals) == 1 and share_held(wanted, best.terms) >= SAME_MATTER:
            why = reason("differs", statement.language, best.text[slice(*rivals[0].span)], written)
            yield Ruling("reject", why, (best.cite(),))
        else:
            yield _missing(statement, evidence, written)


def _as_fine(stated: Quantity, claimed: Quantity) -> bool:
    """A day contradicts only a day, and a year only a year."""
    given = [[bool(part) for part in date_parts(each)] for each in (stated, claimed)]
    return claimed.unit != "date" or given[0] == given[1]


def _is_counted(figure: Quantity, evidence: Evidence) -> bool:
    """Whether a reader could work it out from the evidence. The model then has to agree."""
    wanted, stated = evidence.wanted, [f for line in evidence.lines for f in line.figures]
    if figure.unit == "date":
        return bool(_BEFORE_OR_AFTER.search(wanted.text[: figure.start])) and any(
            f.unit == "date" for f in stated
        )
    if any(
        found.start() <= figure.start < found.end() for found in _THAT_YEAR.finditer(wanted.text)
    ):
        return True
    years = [date_parts(f)[0] for f in stated if f.unit == "date" and f.value >= 10_000]
    if figure.unit in ("", "year") and any(
        0 <= b - a - figure.value <= 1 for a, b in permutations(years, 2)
    ):
        return True  # an age, or the time between two dates
    counted = figure.unit in ("", "ordinal", "times") and figure.value in range(MOST_COUNTED + 1)
    return counted and not _unused(figure, wanted, evidence.lines[0])  # "his two sons"


def _unused(claimed: Quantity, wanted: Wanted, line: Line) -> list[Quantity]:
    """The line's figures of the same kind that the claim does not use."""
    return [
        stated
        for stated in line.figures
        if comparable(stated, claimed) and not any(agree(stated, f) for f in wanted.figures)
    ]


def share_held(wanted: Wanted, held: set[str] | frozenset[str]) -> float:
    return len(wanted.terms & held) / (len(wanted.terms) or 1)


def bears_on(evidence: Evidence) -> bool:
    """Whether its lines are about the claim's matter at all, and so worth showing."""
    if not evidence.same_language or any(binding.match for binding in evidence.bindings):
        return True
    wanted = evidence.wanted.words - evidence.parties.terms
    wanted = wanted if len(wanted) >= SAYS_ENOUGH else evidence.wanted.words
    held = frozenset().union(*(line.terms for line in evidence.lines))
    return len(wanted & held) >= BEARS_ON * len(wanted)


def _missing(statement: Statement, evidence: Evidence, what: str) -> Ruling:
    why = reason("missing", statement.language, what)
    return Ruling("narrow", why, evidence.spans) if bears_on(evidence) else Ruling("unknown", why)
