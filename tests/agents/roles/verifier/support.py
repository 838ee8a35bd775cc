"""Runs the Verifier on small fictional sources, with no search."""

from dataclasses import dataclass, field

from factdesk.agents.models.client import Models
from factdesk.agents.reading.editions import Edition
from factdesk.agents.roles.verifier.verify import verify
from factdesk.contracts.acceptance import claims_rest_on_candidates
from factdesk.contracts.claims import Candidate
from factdesk.contracts.documents import About, Block, Document
from factdesk.contracts.sources import Citation, Source, SourceCard
from factdesk.contracts.task import Plan, SubQuestion, Task
from factdesk.contracts.values import short_id, text_digest
from factdesk.contracts.work import VerifyRequest

# Unrelated words, so that two sources with one sentence in common are not copies of each other.
FILLER = (
    "Gulls nest along the northern wall each spring, and anglers gather there before dawn. "
    "A tea stall by the steps has been run by one family for three generations.",
    "Freight reaches the quay by a single track that floods in wet winters. "
    "Council minutes record many quarrels over who should pay for the drains.",
)


def source(id_, text, *, url=None, document_id="", version=1, **about):
    details = About(**about)
    card = SourceCard(
        id_,
        f"{id_}.md",
        text_digest(text),
        "2026-01-01",
        document_id,
        version,
        url=url,
        about=details,
    )
    return Source(card, Document(text, (Block(0, len(text)),), details))


def edition(*args, **details):
    return Edition(source(*args, **details))


def quote(of, words=None, *, part="q1", relevance=0.9, reserve=False):
    """The first line of the source, unless other words are given."""
    words = words or of.document.text.partition("\n")[0]
    start = of.document.text.index(words)
    citation = Citation(of.card.id, start, start + len(words), words)
    return Candidate(short_id("k", of.card.id, start), part, words, (citation,), relevance, reserve)


class NoEngine:
    """For the runs that must need no model."""

    def name_of(self, use):
        return use

    async def infer(self, use, pairs):
        raise AssertionError(f"{use} was called on {pairs}")


@dataclass
class SourceLoader:
    sources: dict = field(default_factory=dict)

    async def source(self, source_id):
        return self.sources[source_id]


async def verified(questions, sources, candidates=None, models=None, **task):
    questions = [questions] if isinstance(questions, str) else questions
    request = VerifyRequest(
        Task(" ".join(questions), **task),
        Plan(tuple(SubQuestion(f"q{n}", text) for n, text in enumerate(questions, 1))),
        tuple(map(quote, sources) if candidates is None else candidates),
        tuple(each.card for each in sources),
    )
    loader = SourceLoader({each.card.id: each for each in sources})
    result = await verify(request, loader, models or Models(NoEngine()))
    assert not list(claims_rest_on_candidates(request, result))
    return result
