"""Finds the passages for one statement, and takes it as far as code can."""

import asyncio
import dataclasses

from msgspec.structs import replace

from factdesk.agents.evidence.evidence import Evidence, Wanted, gather, shortlist
from factdesk.agents.evidence.parties import Parties, parties_of
from factdesk.agents.evidence.parts import parts_of
from factdesk.agents.evidence.reading import Line, Reading
from factdesk.agents.evidence.reasons import reason
from factdesk.agents.evidence.rules import (
    BEARS_ON,
    Question,
    apply_rules,
    bound,
    figure_faults,
    settle,
    share_held,
    with_figures,
)
from factdesk.agents.evidence.scopes import for_each_party
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.evidence.translation import MOST_EMBEDDED, gather_across
from factdesk.agents.evidence.verbatim import verbatim
from factdesk.agents.evidence.verdicts import unchecked
from factdesk.agents.models.client import Models
from factdesk.contracts.context import Context
from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.language import language_of
from factdesk.contracts.sources import Citation, Source

LONGEST_STATEMENT = 20_000  # characters
LONGEST_PART = 1200  # more would not fit into the model beside its evidence

_RANKS = ("primary", None, "secondary")

Step = tuple[str, Ruling | Question]


class Comparison:
    """It keeps what it has read of each source, by its id."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._readings: dict[str, Reading] = {}

    def readings(self, statement: Statement) -> list[Reading]:
        """Primary sources first, so that they decide when another says the same."""
        sources = sorted(statement.sources, key=lambda s: _RANKS.index(s.card.policy.rank))
        return [self.reading(source) for source in sources]

    def reading(self, source: Source) -> Reading:
        return self._readings.setdefault(source.card.id, Reading(source))

    def context_of(self, span: Citation) -> Context:
        """Of a span that a ruling cites."""
        return self._readings[span.source_id].context_at(span.start, span.end)

    async def compare(self, statement: Statement) -> list[Step]:
        """Each part of the statement, settled by the rules or put as a question to the model."""
        if ruling := await asyncio.to_thread(self._at_sight, statement):
            return [(statement.text, ruling)]
        parties = parties_of(statement.text, self.readings(statement))
        parts = [
            each for part in parts_of(statement.text) for each in for_each_party(part, parties)
        ]
        if len(parts) == 1:
            return [(statement.text, await self._compare_part(statement))]
        steps: list[Step] = []
        for text in parts:
            part = dataclasses.replace(statement, text=text)
            at_sight = await asyncio.to_thread(self._at_sight, part)
            steps.append((text, at_sight or await self._compare_part(part)))
        return steps

    def figures_only(self, statement: Statement) -> Ruling:
        """For advice, whose other words no source can bear out."""
        if not statement.sources:
            return Ruling("unknown", reason("no_source", statement.language))
        wanted, parties, lines = self._look_up(statement)
        return ruling_on_figures(statement, wanted, parties, self.readings(statement), lines)

    def _at_sight(self, statement: Statement) -> Ruling | None:
        if not statement.sources:
            return Ruling("unknown", reason("no_source", statement.language))
        if len(statement.text) > LONGEST_STATEMENT:
            return Ruling("unknown", reason("too_long", statement.language, LONGEST_STATEMENT))
        if not any(map(str.isalnum, statement.text)):
            return Ruling("unknown", reason("nothing_found", statement.language))
        if (ruling := verbatim(statement, self._cited_lines(statement))) or statement.only_cited:
            return ruling
        lines = shortlist(Wanted(statement.text), self.readings(statement), Parties())
        return verbatim(
            statement, list(dict.fromkeys([*lines, *filter(None, (x.lead for x in lines))]))
        )

    def _look_up(self, statement: Statement) -> tuple[Wanted, Parties, list[Line]]:
        wanted, readings = Wanted(statement.text), self.readings(statement)
        parties = parties_of(statement.text, readings)
        cited = [line for line in self._cited_lines(statement) if line.block.is_evidence]
        cited.sort(key=lambda line: -share_held(wanted, line.terms))
        found = [] if statement.only_cited else shortlist(wanted, readings, parties)
        return wanted, parties, list(dict.fromkeys(found + cited))

    async def _compare_part(self, statement: Statement) -> Ruling | Question:
        if len(statement.text) > LONGEST_PART:
            return Ruling("unknown", reason("too_long", statement.language, LONGEST_PART))
        wanted, parties, lines = await asyncio.to_thread(self._look_up, statement)
        readings, language = self.readings(statement), language_of(statement.text)
        own = [line for line in lines if not _is_foreign(line, language)]
        if not own or all(reading.language != language for reading in readings):
            cited = [line for line in self._cited_lines(statement) if line.block.is_evidence]
            everything = cited or [line for reading in readings for line in reading.lines]
            foreign = [line for line in everything if _is_foreign(line, language)]
            if foreign and not (own and share_held(wanted, own[0].terms) >= BEARS_ON):
                return await self._compare_across(statement, wanted, parties, foreign)
        readings = [
            r for r in readings if r.language == language or any(x.reading is r for x in own)
        ]
        return await asyncio.to_thread(apply_rules, statement, wanted, parties, readings, own)

    async def _compare_across(
        self, statement: Statement, wanted: Wanted, parties: Parties, lines: list[Line]
    ) -> Ruling | Question:
        try:
            chosen = await gather_across(wanted, lines, self._models)
        except FactdeskError as error:
            return unchecked(statement.language, error)
        cut = len(lines) > MOST_EMBEDDED
        caveat = reason("partly_searched", statement.language, MOST_EMBEDDED) if cut else ""
        if not chosen:
            return Ruling("unknown", reason("nothing_found", statement.language) + caveat)
        evidence = Evidence(wanted, chosen, [], parties, same_language=False)
        evidence = with_figures(evidence, bound(wanted, parties, chosen, by_words=False))
        if settled := settle(statement, evidence):
            return replace(settled, reason=settled.reason + caveat)
        return Question(statement, evidence, caveat=caveat)

    def _cited_lines(self, statement: Statement) -> list[Line]:
        readings = {reading.source.card.id: reading for reading in self.readings(statement)}
        cited = (c for c in statement.cited if c.source_id in readings)
        lines = (line for c in cited for line in readings[c.source_id].lines_at(c.start, c.end))
        return [x for x in dict.fromkeys(lines) if x.block.is_evidence or x.block.kind == "heading"]


def ruling_on_figures(
    statement: Statement,
    wanted: Wanted,
    parties: Parties,
    readings: list[Reading],
    lines: list[Line],
) -> Ruling:
    """Whether the lines give each amount that the statement has, for the same thing."""
    language = language_of(statement.text)
    by_words = not any(_is_foreign(line, language) for line in lines[:1])
    bindings = bound(wanted, parties, lines, by_words=by_words)
    matched = [binding.match.line for binding in bindings if binding.match]
    chosen = gather(wanted, readings, lines, matched, ())
    if not chosen:
        return Ruling("unknown", reason("nothing_found", statement.language))
    evidence = with_figures(Evidence(wanted, chosen, lines, parties, by_words), bindings)
    held = Ruling("supported", reason("figures_hold", statement.language), evidence.spans)
    return next(figure_faults(statement, evidence), replace(held, basis="worked_out"))


def _is_foreign(line: Line, language: str) -> bool:
    return line.reading.language != language and language_of(line.text) != language
