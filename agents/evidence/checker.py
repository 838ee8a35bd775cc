"""Checks statements against their sources: the cheap steps first, then one batch for the model."""

import asyncio
import dataclasses
from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from factdesk.agents.evidence.advice import facts_in
from factdesk.agents.evidence.comparison import Comparison, Step
from factdesk.agents.evidence.editions import follows_old
from factdesk.agents.evidence.policy import bar, gives_old_and_new
from factdesk.agents.evidence.reasons import reason, short
from factdesk.agents.evidence.rules import Question
from factdesk.agents.evidence.scopes import of_all_sources
from factdesk.agents.evidence.second_reader import SecondReader
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.evidence.verdicts import unchecked, weigh
from factdesk.agents.models.client import Models
from factdesk.agents.text.quantities import quantities
from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.language import language_of
from factdesk.contracts.review import VerdictBasis
from factdesk.contracts.sources import Source

VERSION = "factdesk-checker/3"  # raise it when a rule or a weight changes
SHORT_CHARACTERS = 10_000
MANY_LACKING = 3

_WEAKEST_FIRST: tuple[VerdictBasis, ...] = ("one_reader", "worked_out", "quoted", "")


class Checker:
    """Make one for each piece of work: it keeps what it has read of each source, by its id."""

    def __init__(self, models: Models, second: SecondReader | None = None) -> None:
        self._models, self._second = models, second
        self.comparison = Comparison(models)

    @property
    def version(self) -> str:
        names = [self._models.name_of(use) for use in ("entail_en", "entail_multi")]
        return " ".join(
            [VERSION, *names, *([f"second:{self._second.model}"] if self._second else [])]
        )

    async def check(self, statements: Sequence[Statement], today: date) -> list[Ruling]:
        """Never raises for a model that fails: the ruling says so."""
        bars = [await self._bars(statement, today) for statement in statements]
        usable = [
            dataclasses.replace(
                each, sources=tuple(s for s in each.sources if s.card.id not in bar_)
            )
            for each, bar_ in zip(statements, bars, strict=True)
        ]
        rulings = await self._check_content(usable)
        doubted = [
            at
            for at, r in enumerate(rulings)
            if bars[at] and (r.verdict != "supported" or (r.read and statements[at].superseded))
        ]
        with_barred = [at for at in doubted if usable[at].sources]
        again = await self._check_content([statements[at] for at in with_barred])
        regardless = dict(zip(with_barred, again, strict=True))
        for at in doubted:
            rulings[at] = _barred(statements[at].text, rulings[at], regardless.get(at), bars[at])
        rulings = [_in_its_article(*pair) for pair in zip(statements, rulings, strict=True)]
        if self._second:
            for at, statement in enumerate(statements):
                in_force = usable[at].sources and not any(b.beyond_use for b in bars[at].values())
                if statement.may_be_comment and in_force:
                    rulings[at] = await self._as_comment(statement, rulings[at])
            rulings = await self._second.review(statements, rulings, self.comparison.context_of)
        return [_told(*pair) for pair in zip(statements, rulings, strict=True)]

    async def _as_comment(self, statement: Statement, ruling: Ruling) -> Ruling:
        """No passage entails a comment. If its figures hold, the second reader may clear it."""
        is_plainly_false = ruling.verdict == "reject" and not ruling.read
        if ruling.verdict == "supported" or ruling.incomplete or is_plainly_false:
            return ruling
        figures = await asyncio.to_thread(self.comparison.figures_only, statement)
        if figures.verdict != "supported":
            return figures
        return replace(ruling, verdict="narrow", read=statement.cited)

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
        rulings = await self._check_each_source(statements)
        others = {
            at: dataclasses.replace(statement, sources=foreign)
            for at, statement in enumerate(statements)
            if rulings[at].verdict in ("narrow", "unknown") and not rulings[at].incomplete
            if (foreign := self._foreign(statement)) and len(foreign) < len(statement.sources)
            if _is_worth_translating(statement, rulings[at], foreign)
        }
        for at, ruling in zip(others, await self._check_once(list(others.values())), strict=True):
            if ruling.verdict == "supported" or (ruling.spans and not rulings[at].spans):
                rulings[at] = ruling
        return rulings

    def _foreign(self, statement: Statement) -> tuple[Source, ...]:
        language, readings = language_of(statement.text), self.comparison.readings(statement)
        return tuple(each.source for each in readings if each.language != language)

    async def _check_each_source(self, statements: Sequence[Statement]) -> list[Ruling]:
        """What all the sources are said to say is put to each of them."""
        said = [of_all_sources(s.text) if len(s.sources) > 1 else None for s in statements]
        asked = [
            [dataclasses.replace(s, text=of_all[0], sources=(one,)) for one in s.sources]
            if of_all
            else [s]
            for s, of_all in zip(statements, said, strict=True)
        ]
        answers = iter(await self._check_once([each for group in asked for each in group]))
        rulings = []
        for statement, of_all, group in zip(statements, said, asked, strict=True):
            own = [next(answers) for _ in group]
            rulings.append(_counted(statement, own, of_all[1] or len(own)) if of_all else own[0])
        return rulings

    async def _check_once(self, statements: Sequence[Statement]) -> list[Ruling]:
        prepared = [await self.prepare(statement) for statement in statements]
        asked = [step for parts in prepared for _, step in parts if isinstance(step, Question)]
        answers = iter(await weigh(asked, self._models))
        return [
            _together(
                statement, [(p, s if isinstance(s, Ruling) else next(answers)) for p, s in parts]
            )
            for statement, parts in zip(statements, prepared, strict=True)
        ]

    async def prepare(self, statement: Statement) -> list[Step]:
        """Each part of the statement, settled by the rules or put as a question to the model."""
        steps: list[Step] = []
        for fact in facts_in(statement.text, statement.voice):
            part = dataclasses.replace(statement, text=fact.text)
            if fact.only_figures:
                ruling = await asyncio.to_thread(self.comparison.figures_only, part)
                steps.append((fact.text, ruling))
            else:
                steps += await self.comparison.compare(part)
        return steps


def _is_worth_translating(statement: Statement, own: Ruling, foreign: Sequence[Source]) -> bool:
    """Searching long sources by meaning is dear, so not when its own language has the passage."""
    size = sum(len(source.document.text) for source in foreign)
    is_weak = own.verdict == "unknown" and len(own.lacking) >= MANY_LACKING
    return bool(statement.cited) or size <= SHORT_CHARACTERS or not own.spans or is_weak


def _together(statement: Statement, parts: list[tuple[str, Ruling]]) -> Ruling:
    if not parts:
        return Ruling("supported", reason("advice", statement.language))
    if len(parts) == 1 and (parts[0][0] == statement.text or parts[0][1].verdict == "supported"):
        return parts[0][1]
    rulings = [ruling for _, ruling in parts]
    failed = [(text, ruling) for text, ruling in parts if ruling.verdict != "supported"]
    if not failed:
        return _joined(rulings, reason("all_parts", statement.language))
    text, worst = min(
        failed, key=lambda part: ("reject", "narrow", "unknown").index(part[1].verdict)
    )
    partly = worst.verdict == "unknown" and len(failed) < len(parts) and not worst.incomplete
    by_code = any(not ruling.read for _, ruling in failed)
    return replace(
        worst,
        verdict="narrow" if partly else worst.verdict,
        reason=reason("part", statement.language, short(text)) + worst.reason,
        incomplete=any(ruling.incomplete for ruling in rulings),
        read=() if by_code else tuple(dict.fromkeys(s for r in rulings for s in r.read or r.spans)),
    )


def _joined(rulings: list[Ruling], why: str) -> Ruling:
    """Of rulings that are all `supported`."""
    spans = tuple(dict.fromkeys(span for ruling in rulings for span in ruling.spans))
    return Ruling(
        "supported",
        why,
        spans,
        basis=min((ruling.basis for ruling in rulings), key=_WEAKEST_FIRST.index),
        lacking=tuple(dict.fromkeys(word for ruling in rulings for word in ruling.lacking)),
        read=spans if any(ruling.read for ruling in rulings) else (),
    )


def _counted(statement: Statement, rulings: list[Ruling], claimed: int) -> Ruling:
    bearing = [ruling for ruling in rulings if ruling.verdict == "supported"]
    if len(bearing) >= claimed:
        return _joined(bearing, reason("follows_from_several", statement.language))
    if not bearing or any(ruling.incomplete for ruling in rulings):
        return replace(max(rulings, key=lambda r: (r.incomplete, bool(r.spans))), read=())
    why = reason("not_all", statement.language, len(bearing), claimed)
    return Ruling("narrow", why, tuple(ruling.spans[0] for ruling in bearing))


def _barred(
    text: str, without: Ruling, regardless: Ruling | None, bars: dict[str, Ruling]
) -> Ruling:
    """The ruling when the usable sources, if there are any, do not quote or support a statement."""
    if regardless is None:
        return next(iter(bars.values()))
    needed = [span for span in regardless.spans if span.source_id in bars]
    if regardless.verdict != "supported" or not needed:
        return without
    standing = (bars[span.source_id] for span in needed)
    only_superseded = all(each.verdict == "narrow" and not each.beyond_use for each in standing)
    in_force = [span for span in regardless.spans if span not in needed]
    if only_superseded and gives_old_and_new(text, needed, in_force):
        return regardless
    # The words of a repealed rule are told, whatever a model makes of the one in force.
    is_old = without.spans and only_superseded and follows_old(text, needed, without.spans)
    if without.verdict == "supported" and regardless.basis != "quoted" and not is_old:
        return without
    barred = replace(bars[needed[0].source_id], spans=tuple(needed), beyond_use=False)
    if without.verdict != "reject":
        return barred
    why = f"{without.reason} {barred.reason}".replace("。 ", "。")
    return replace(without, reason=why, spans=(*without.spans, *needed), read=())


def _in_its_article(statement: Statement, ruling: Ruling) -> Ruling:
    found = [span.locator.article for span in ruling.spans if span.locator.article]
    given, said = (
        {q.value for a in each for q in quantities(a)} for each in (found, statement.articles)
    )
    if ruling.verdict != "supported" or not given or not said or given & said:
        return ruling
    why = reason("other_article", statement.language, found[0], statement.articles[0])
    return Ruling("narrow", why, ruling.spans)


def _told(statement: Statement, ruling: Ruling) -> Ruling:
    """With what an editor should know besides the verdict."""
    language, why = statement.language, ruling.reason
    ranks = {source.card.id: source.card.policy.rank for source in statement.sources}
    if ruling.verdict == "supported" and ruling.spans:
        why += reason("secondary", language) * (ranks[ruling.spans[0].source_id] == "secondary")
    if ruling.lacking:
        why += reason("lacks", language, ("、" if language == "zh" else ", ").join(ruling.lacking))
    return replace(ruling, reason=why)
