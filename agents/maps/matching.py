"""Which of the papers that a search found is the one that a node stands for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from factdesk.agents.sources.papers.keywords import keywords_of
from factdesk.agents.sources.papers.paper import Paper, plain_title
from factdesk.agents.text.dates import RECENT_YEAR
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.language import language_of
from factdesk.contracts.maps.model import Alias, Confidence, Match, Node
from factdesk.contracts.maps.naming import slug

MAX_QUERIES = 3
CONTRIBUTION_SENTENCES = 2

_ORDER: tuple[Match, ...] = ("year_and_alias", "year_and_label", "year", "label")
_YEAR_AFTER = re.compile(rf"\s*[(（]({RECENT_YEAR})[)）]$")
_OFFERS = re.compile(
    r"\b(?:we|this (?:paper|work|study|article))\b.{0,40}?\b(?:propos|present|introduc|show"
    r"|develop|demonstrat|describ|explor|find|found|report)|本文|我们提出",
    re.IGNORECASE,
)


class Wanted(NamedTuple):
    label: str
    year: int | None
    titles: tuple[str, ...]  # from the alias table, and the node's own aliases

    @property
    def queries(self) -> list[str]:
        wordings = (text for text in (*self.titles, self.label) if language_of(text) == "en")
        found = dict.fromkeys(" ".join(keywords_of(text)) for text in wordings)
        return [query for query in found if query][:MAX_QUERIES]


class Matched(NamedTuple):
    paper: Paper
    match: Match
    confidence: Confidence


def wanted_for(node: Node, table: Mapping[str, Alias]) -> Wanted:
    dated = _YEAR_AFTER.search(node.label)
    label = (dated and node.label[: dated.start()]) or node.label
    names = [label, *re.split(r"[()（）]", label), *node.aliases]
    known = [table[slug(name)] for name in names if slug(name) in table]
    own = [alias for alias in node.aliases if slug(alias) not in table]
    titles = dict.fromkeys([*(title for alias in known for title in alias.titles), *own])
    year = node.year or (int(dated[1]) if dated else next((a.year for a in known if a.year), None))
    return Wanted(label, year, tuple(titles))


def best_first(papers: Iterable[Paper], wanted: Wanted) -> list[Matched]:
    """Within one kind of match: the very title, then one that begins so, then the most cited."""
    ranked = []
    for paper in papers:
        by_alias = max((_closeness(title, paper.title) for title in wanted.titles), default=0)
        by_label = _closeness(wanted.label, paper.title)
        close = max(by_alias, by_label)
        # A service may give the year of the journal version, which follows the preprint's.
        slack = 1 if close == 3 else 0
        in_year = bool(wanted.year and paper.year and abs(paper.year - wanted.year) <= slack)
        match: Match
        if in_year:
            match = "year_and_alias" if by_alias else "year_and_label" if by_label else "year"
        elif close:
            match = "label"
        else:
            continue
        sure: Confidence = "low"
        if in_year and close:
            sure = "high" if close > 1 else "medium"
        elif close == 3 or (close == 2 and not wanted.year):
            sure = "medium"
        rank = (_ORDER.index(match), -close, paper.retracted, -paper.citations)
        ranked.append((rank, Matched(paper, match, sure)))
    return [matched for _, matched in sorted(ranked, key=lambda pair: pair[0])]


def contribution_of(abstract: str) -> str:
    """From where the abstract turns to its own work; failing that, from its start."""
    spans: Sequence[tuple[int, int]] = list(sentence_spans(abstract, 0, len(abstract)))
    first = next((at for at, span in enumerate(spans) if _OFFERS.search(abstract, *span)), 0)
    chosen = spans[first : first + CONTRIBUTION_SENTENCES]
    return abstract[chosen[0][0] : chosen[-1][1]] if chosen else ""


def _closeness(name: str, title: str) -> int:
    """3: it is the title; 2: it is what precedes the title's colon; 1: the title holds it."""
    if not plain_title(name):
        return 0
    if plain_title(name) == plain_title(title):
        return 3
    if _words(name) == _words(title.partition(":")[0]):
        return 2
    return int(_words(name) in _words(title))


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"[a-z0-9+#]+|[^\W_]", text.casefold())) + " "
