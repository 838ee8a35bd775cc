"""Checks statements against their sources: the cheap steps first, then one batch for the model."""

import asyncio
import dataclasses
from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from factdesk.agents.evidence.evidence import Wanted, shortlist
from factdesk.agents.evidence.judge import Judge
from factdesk.agents.evidence.parts import parts_of
from factdesk.agents.evidence.policy import bar
from factdesk.agents.evidence.reading import Line, Reading
from factdesk.agents.evidence.reasons import reason, short
from factdesk.agents.evidence.rules import BEARS_ON, Question, apply_rules, settle, share_held
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.evidence.translation import MOST_EMBEDDED, gather_across
from factdesk.agents.evidence.verbatim import verbatim
from factdesk.agents.evidence.weighing import unchecked, weigh
from factdesk.agents.models.client import Models
from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.language import language_of
from factdesk.contracts.sources import Source

VERSION = "factdesk-checker/1"  # raise it when a rule or a weight changes
LONGEST_STATEMENT = 20_000  # characters
LONGEST_PART = 1200  # more would not fit into the model beside its evidence


class Checker:
    """Make one for each piece of work: it keeps what it has read of each source, by its id."""

    def __init__(self, models: Models, judge: Judge | None = None) -> None:
        self._models, self._judge = models, judge
        self._readings: dict[str, Reading] = {}

    @property
    def version(self) -> str:
        names = [self._models.name_of(use) for use in ("entail_en", "entail_multi")]
        return " ".join([VERSION, *names, *([f"judge:{self._judge.name}"] if self._judge else [])])

    async def check(self, statements: Sequence[Statement], today: date) -> list[Ruling]:
        """Never raises for a model or judge that fails: the ruling says so."""
        bars = [await self._bars(statement, today) for statement in statements]
        usable = [
            dataclasses.replace(
                each, sources=tuple(s for s in each.sources if s.card.id not in bar_)
            )
            for each, bar_ in zip(statements, bars, strict=True)
        ]
        rulings = await self._check_content(usable)
        doubted = [at for at, r in enumerate(rulings) if bars[at] and r.verdict != "supported"]
        with_barred = [at for at in doubted if usable[at].sources]
        again = await self._check_content([statements[at] for at in with_barred])
        regardless = dict(zip(with_barred, again, strict=True))
        for at in doubted:
            rulings[at] = _barred(rulings[at], regardless.get(at), bars[at])
        return [_with_rank(*pair) for pair in zip(statements, rulings, strict=True)]

    async def _bars(self, statement: Statement, today: date) -> dict[str, Ruling]:
        bars = {}
        for source in statement.sources:
            try:
                barred = await bar(statement, source.card, today, self._models)
            except FactdeskError as error:
                barred = unchecked(statement.language, error)
            if barred:
                bars[source.card.id] = barred
        return bars

    async def _check_content(self, statements: Sequence[Statement]) -> list[Ruling]:
        """What sources in a statement's own language leave open, the others may settle."""
        rulings = await self._check_once(statements)
        others = {
            at: dataclasses.replace(statement, sources=foreign)
            for at, statement in enumerate(statements)
            if rulings[at].verdict in ("narrow", "unknown") and not rulings[at].incomplete
            if (foreign := self._foreign(statement)) and len(foreign) < len(statement.sources)
        }
        for at, ruling in zip(others, await self._check_once(list(others.values())), strict=True):
            if ruling.verdict == "supported":
                rulings[at] = ruling
        return rulings

    def _foreign(self, statement: Statement) -> tuple[Source, ...]:
        language = language_of(statement.text)
        return tuple(each.source for each in self._read(statement) if each.language != language)

    async def _check_once(self, statements: Sequence[Statement]) -> list[Ruling]:
        prepared = [await self.prepare(statement) for statement in statements]
        asked = [step for parts in prepared for _, step in parts if isinstance(step, Question)]
        answers = iter(await weigh(asked, self._models, self._judge))
        return [
            _together(
                statement, [(p, s if isinstance(s, Ruling) else next(answers)) for p, s in parts]
            )
            for statement, parts in zip(statements, prepared, strict=True)
        ]

    async def prepare(self, statement: Statement) -> list[tuple[str, Ruling | Question]]:
        """Each part of the statement, settled by the rules or put as a question to the model."""
        if ruling := await asyncio.to_thread(self._at_sight, statement):
            return [(statement.text, ruling)]
        parts = parts_of(statement.text)
        if len(parts) == 1:
            return [(statement.text, await self._prepare_part(statement))]
        steps: list[tuple[str, Ruling | Question]] = []
        for text in parts:
            part = dataclasses.replace(statement, text=text)
            at_sight = await asyncio.to_thread(self._at_sight, part)
            steps.append((text, at_sight or await self._prepare_part(part)))
        return steps

    def _at_sight(self, statement: Statement) -> Ruling | None:
        if not statement.sources:
            return Ruling("unknown", reason("no_source", statement.language))
        if len(statement.text) > LONGEST_STATEMENT:
            return Ruling("unknown", reason("too_long", statement.language, LONGEST_STATEMENT))
        if not any(map(str.isalnum, statement.text)):
            return Ruling("unknown", reason("nothing_found", statement.language))
        if ruling := verbatim(statement, self._cited_lines(statement)):
            return ruling
        lines = shortlist(Wanted(statement.text), self._read(statement))
        return verbatim(
            statement, list(dict.fromkeys([*lines, *filter(None, (x.lead for x in lines))]))
        )

    async def _prepare_part(self, statement: Statement) -> Ruling | Question:
        if len(statement.text) > LONGEST_PART:
            return Ruling("unknown", reason("too_long", statement.language, LONGEST_PART))
        wanted, readings = Wanted(statement.text), self._read(statement)
        language = language_of(statement.text)
        cited = [line for line in self._cited_lines(statement) if line.block.is_evidence]
        lines = list(dict.fromkeys(shortlist(wanted, readings) + cited))
        foreign = [x for x in cited or _lines_of(readings) if _is_foreign(x, language)]
        own = [line for line in lines if not _is_foreign(line, language)]
        if foreign and (not own or share_held(wanted, own[0].terms) < BEARS_ON):
            return await self._prepare_across(statement, wanted, foreign)
        readings = [
            r for r in readings if r.language == language or any(x.reading is r for x in own)
        ]
        return await asyncio.to_thread(apply_rules, statement, wanted, readings, own)

    async def _prepare_across(
        self, statement: Statement, wanted: Wanted, lines: list[Line]
    ) -> Ruling | Question:
        try:
            evidence = await gather_across(wanted, lines, self._models)
        except FactdeskError as error:
            return unchecked(statement.language, error)
        cut = len(lines) > MOST_EMBEDDED
        caveat = reason("partly_searched", statement.language, MOST_EMBEDDED) if cut else ""
        if settled := settle(statement, evidence, same_language=False):
            return replace(settled, reason=settled.reason + caveat)
        return Question(statement, evidence, same_language=False, caveat=caveat)

    def _read(self, statement: Statement) -> list[Reading]:
        """Primary sources first, so that they decide when another says the same."""
        sources = sorted(statement.sources, key=lambda s: _RANKS.index(s.card.policy.rank))
        return [self._readings.setdefault(s.card.id, Reading(s)) for s in sources]

    def _cited_lines(self, statement: Statement) -> list[Line]:
        readings = {reading.source.card.id: reading for reading in self._read(statement)}
        cited = (c for c in statement.cited if c.source_id in readings)
        lines = (line for c in cited for line in readings[c.source_id].lines_at(c.start, c.end))
        return [x for x in dict.fromkeys(lines) if x.block.is_evidence or x.block.kind == "heading"]


_RANKS = ("primary", None, "secondary")


def _lines_of(readings: list[Reading]) -> list[Line]:
    return [line for reading in readings for line in reading.lines]


def _is_foreign(line: Line, language: str) -> bool:
    return line.reading.language != language and language_of(line.text) != language


def _together(statement: Statement, parts: list[tuple[str, Ruling]]) -> Ruling:
    if len(parts) == 1:
        return parts[0][1]
    incomplete = any(ruling.incomplete for _, ruling in parts)
    failed = [(text, ruling) for text, ruling in parts if ruling.verdict != "supported"]
    if not failed:
        spans = tuple(dict.fromkeys(span for _, ruling in parts for span in ruling.spans))
        return Ruling(
            "supported", reason("all_parts", statement.language), spans, False, incomplete
        )
    text, worst = min(
        failed, key=lambda part: ("reject", "narrow", "unknown").index(part[1].verdict)
    )
    partly = worst.verdict == "unknown" and len(failed) < len(parts) and not worst.incomplete
    why = reason("part", statement.language, short(text)) + worst.reason
    return Ruling("narrow" if partly else worst.verdict, why, worst.spans, False, incomplete)


def _barred(without: Ruling, regardless: Ruling | None, bars: dict[str, Ruling]) -> Ruling:
    """The ruling when the usable sources, if there are any, do not support a statement."""
    if regardless is None:
        return next(iter(bars.values()))
    needed = [span for span in regardless.spans if span.source_id in bars]
    if regardless.verdict != "supported" or not needed or without.verdict == "reject":
        return without
    return replace(bars[needed[0].source_id], spans=tuple(needed), beyond_use=False)


def _with_rank(statement: Statement, ruling: Ruling) -> Ruling:
    ranks = {source.card.id: source.card.policy.rank for source in statement.sources}
    if ruling.verdict == "supported" and ranks[ruling.spans[0].source_id] == "secondary":
        return replace(ruling, reason=ruling.reason + reason("secondary", statement.language))
    return ruling
