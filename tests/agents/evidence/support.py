"""Sources and stand-in models for the checker's tests."""

from datetime import date

import numpy as np

from factdesk.agents.evidence.checker import Checker
from factdesk.agents.evidence.statement import Statement
from factdesk.agents.models.catalogue import DEFAULTS
from factdesk.agents.models.client import Models
from factdesk.agents.readers.formats import read_document
from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.language import language_of
from factdesk.contracts.sources import Source, SourceCard
from factdesk.contracts.values import text_digest

TODAY = date(2026, 6, 1)


class StandIn:
    """Gives every pair the same (entails, neutral, contradicts); with none, it is unavailable."""

    def __init__(self, scores=None):
        self.scores, self.pairs = scores, []

    def name_of(self, use):
        # Any other embedder is calibrated, which equal vectors cannot be.
        return DEFAULTS[use].name if use == "embed" else f"stand-in-{use}"

    async def infer(self, use, pairs):
        self.pairs += pairs
        if self.scores is None:
            raise SetupNeeded("the model is not downloaded")
        return np.array([self.scores] * len(pairs), np.float32)


def credulous():
    """Believes everything, so only the rules can stop a claim."""
    return Models(StandIn((0.99, 0.005, 0.005)))


def source(markdown, name="a.md", **card):
    document = read_document(name, markdown.encode())
    digest = text_digest(document.text)
    return Source(
        SourceCard(name, name, digest, "2026-01-01", about=document.about, **card), document
    )


async def rule_on(claim, *sources, models=None, second=None):
    sources = [source(s, f"{at}.md") if isinstance(s, str) else s for at, s in enumerate(sources)]
    statement = Statement(claim, tuple(sources), language_of(claim))
    (ruling,) = await Checker(models or Models(StandIn()), second).check([statement], TODAY)
    return ruling
