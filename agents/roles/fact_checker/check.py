"""The FactChecker: a verdict on each sentence of a draft, from the stored sources alone."""

import asyncio
from datetime import date

from msgspec.structs import replace

from factdesk.agents.evidence.checker import Checker
from factdesk.agents.evidence.editions import states_old_as_current
from factdesk.agents.evidence.policy import bar, edition_name, has_expired
from factdesk.agents.evidence.reasons import reason
from factdesk.agents.evidence.second_reader import SecondReader
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.evidence.tables.programs import Reruns
from factdesk.agents.evidence.verdicts import unchecked
from factdesk.agents.models.client import Models
from factdesk.agents.ports import SourceLoader
from factdesk.agents.roles.fact_checker.statements import Ledger
from factdesk.contracts.calculations import Program
from factdesk.contracts.context import Context
from factdesk.contracts.draft import Sentence
from factdesk.contracts.errors import FactdeskError, NotFound
from factdesk.contracts.review import Verdict
from factdesk.contracts.sources import Citation, Source
from factdesk.contracts.values import digest_of
from factdesk.contracts.work import Checked, CheckRequest


async def check(
    request: CheckRequest, loader: SourceLoader, models: Models, second: SecondReader | None = None
) -> Checked:
    review = _Review(request, loader, Checker(models, second), models)
    sentences, version = review.ledger.to_check(), review.checker.version
    digests = {sentence.id: review.digest(sentence) for sentence in sentences}
    verdicts = {
        v.sentence_id: v for v in request.earlier if v.checked == digests.get(v.sentence_id)
    }
    if second:
        earlier = (v for v in request.earlier if v.checker == version)
        second.distrusted |= any(v.second_reading == "distrusted" for v in earlier)
    verdicts |= await review.verdicts([s for s in sentences if s.id not in verdicts])
    if second and second.distrusted:
        # What it helped in an earlier round does not count either.
        helped = [s for s in sentences if verdicts[s.id].second_reading in ("agreed", "cleared")]
        verdicts |= await review.verdicts(helped)
        verdicts = {id_: replace(v, second_reading="distrusted") for id_, v in verdicts.items()}
    return Checked(tuple(verdicts[sentence.id] for sentence in sentences), models.used)


class _Review:
    def __init__(
        self, request: CheckRequest, loader: SourceLoader, checker: Checker, models: Models
    ) -> None:
        self._models, self._reruns = models, Reruns()
        self.ledger, self.checker, self._loader = Ledger(request), checker, loader
        self._language, self._today = request.draft.language, date.fromisoformat(request.today[:10])
        self._cards = {card.id: card for card in request.sources}
        self._stored: dict[str, Source] = {}

    def digest(self, sentence: Sentence) -> str:
        cited = self.ledger.citations(sentence)
        ids = sorted({citation.source_id for citation in cited} & self._cards.keys())
        cards = [(self._cards[id_], has_expired(self._cards[id_], self._today)) for id_ in ids]
        said = (sentence.kind, sentence.text, bool(sentence.author), self._language)
        misread = [ruling.reason] if (ruling := self.ledger.misread(sentence)) else []
        return digest_of((said, cited, cards, self.checker.version, *misread))

    async def verdicts(self, sentences: list[Sentence]) -> dict[str, Verdict]:
        cited = (c.source_id for sentence in sentences for c in self.ledger.citations(sentence))
        for id_ in dict.fromkeys(cited):
            await self._load(id_)
        asked = [self.ledger.statements(sentence, self._stored) for sentence in sentences]
        answers = iter(await self.checker.check([s for own in asked for s in own], self._today))
        return {
            sentence.id: await self._verdict(sentence, [next(answers) for _ in own])
            for sentence, own in zip(sentences, asked, strict=True)
        }

    async def _load(self, source_id: str) -> None:
        """With the policy that the request gives it."""
        try:
            source = self._stored.get(source_id) or await self._loader.source(source_id)
        except NotFound:
            return
        policy = self._cards.get(source_id, source.card).policy
        self._stored[source_id] = replace(source, card=replace(source.card, policy=policy))

    def _reread(self, cited: Citation) -> tuple[str, Context]:
        source = self._stored[cited.source_id]
        context = self.checker.comparison.reading(source).context_at(cited.start, cited.end)
        return source.document.text[cited.start : cited.end], context

    async def _run_again(self, sentence: Sentence, program: Program) -> Ruling:
        cited = self.ledger.citations(sentence)
        source = self._stored[cited[0].source_id]
        statement = Statement(sentence.text, (source,), self._language)
        try:
            if barred := await bar(statement, source.card, self._today, self._models):
                return barred
            holds = await asyncio.to_thread(
                self._reruns.bears_out, sentence.text, program, source.document.tables
            )
        except FactdeskError as error:
            return unchecked(self._language, error)
        if not holds:
            return Ruling("reject", reason("miscalculated", self._language), cited)
        return Ruling("supported", reason("recomputed", self._language), cited, basis="worked_out")

    def _as_repealed(self, sentence: Sentence, ruling: Ruling) -> Ruling | None:
        for claim in self.ledger.claims(sentence):
            change = claim.amendment
            if not (change and change.old) or claim.text == sentence.text:
                continue
            old = self._stored[change.old[0].source_id].card
            # What was dropped from one unit does not count against a sentence on another.
            rests_on_it = change.new or any(
                span.source_id == c.source_id and span.start < c.end and c.start < span.end
                for span in ruling.spans
                for c in change.old
            )
            if rests_on_it and states_old_as_current(sentence.text, change, old):
                why = reason("old_wording", self._language, edition_name(old))
                return Ruling("narrow", why, change.old)
        return None

    async def _verdict(self, sentence: Sentence, rulings: list[Ruling]) -> Verdict:
        cited = self.ledger.citations(sentence)
        gone = any(c.source_id not in self._stored for c in cited)
        if gone and sentence.kind == "claim":
            why = reason("source_gone", self._language)
            ruling = Ruling("unknown", why, incomplete=True)
        elif not rulings and (program := self.ledger.claims(sentence)[0].program):
            ruling = await self._run_again(sentence, program)
        else:
            ruling = self.ledger.ruling(sentence, rulings, self._reread)
            if ruling.verdict == "supported" and sentence.kind == "claim":
                doubt = self.ledger.misread(sentence) or self._as_repealed(sentence, ruling)
                ruling = doubt or ruling
        decided_by = [c for c in (*ruling.spans, *cited) if c.source_id in self._stored]
        return Verdict(
            sentence.id,
            ruling.verdict,
            ruling.reason,
            self.checker.version,
            checked="" if ruling.incomplete else self.digest(sentence),
            span=ruling.spans[0] if ruling.spans else None,
            source_version=self._stored[decided_by[0].source_id].card.version
            if decided_by
            else None,
            beyond_use=ruling.beyond_use,
            basis=ruling.basis,
            lacking=ruling.lacking,
            second_reading=ruling.second_reading,
        )
