"""The terms that documents define, and which other documents use them."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.works import Work
from factdesk.contracts.language import HAN
from factdesk.contracts.maps.model import Ground

MOST_TERMS = 10  # of one document
MOST_DEFINITIONS = 300  # looked at, in one document
MOST_DRAWN = 24
MOST_SOUGHT = 150
FEWEST_USES = 3  # one passing mention does not make a document about a term
TELLING_CHARACTERS = 4  # 数据 and 网络 are everyday words, wherever else they are defined
OWN_TERMS = 3  # drawn for a document that nothing else joins, or that is one of a few
FEW_DOCUMENTS = 3

_VERB = re.compile(r"，?是指|，包括|是|[”’\"'] (?:means|refers to|is defined as)\b")
_TERM = rf"“?([{HAN}A-Za-z]{{2,18}}?)”?$"
_SO_CALLED = re.compile(rf"所称的?{_TERM}")
_OPENING = re.compile(rf"(?:^|[\s。；：]|[一二三四五六七八九十\d][）)])(?:前款规定的)?{_TERM}")
_ARTICLE = re.compile(rf"条\s{_TERM}")
_QUOTED = re.compile(r"[“‘\"']([A-Za-z][\w -]{1,40})$")
_NO_TERM = re.compile(r"^[这那其该此本]|的规定|[不就也主要]$")


class Term(NamedTuple):
    name: str
    ground: Ground  # its definition


def terms_of(work: Work) -> list[Term]:
    """The most used first."""
    found: dict[str, Term] = {}
    outline = " ".join([work.title, *(work.words((b.start, b.end)) for b in work.headings)])
    named = ((_defined(work, verb, outline), verb) for verb in work.find(_VERB))
    for name, verb in islice(((name, verb) for name, verb in named if name), MOST_DEFINITIONS):
        if name not in found and not _NO_TERM.search(name):
            found[name] = Term(name, work.ground(work.sentence_at(verb.start())))
    uses = {name: work.text.count(name) for name in found}
    used = [term for term in found.values() if work.is_rule or uses[term.name] >= _fewest(work)]
    return sorted(used, key=lambda term: -uses[term.name])[:MOST_TERMS]


def _fewest(work: Work) -> int:
    """An official report's glossary explains slogans that its text hardly uses."""
    return 2 * FEWEST_USES if work.card.about.official else FEWEST_USES


def _defined(work: Work, verb: re.Match[str], outline: str) -> str:
    before = work.text[max(verb.start() - 48, 0) : verb.start()]
    if verb[0] == "是":  # says much else, so only of what a rule's own headings name
        term = _ARTICLE.search(before) if work.is_rule else None
        return term[1] if term and term[1] in outline else ""
    if verb[0] == "，包括":
        term = _SO_CALLED.search(before)
    elif verb[0].endswith("是指"):
        term = _SO_CALLED.search(before) or _OPENING.search(before)
    else:
        term = _QUOTED.search(before)
    return term[1] if term else ""


def draw_terms(
    builder: MapBuilder, works: Sequence[Work], defined: dict[str, list[Term]], focus: str | None
) -> None:
    """Those that join documents. With a `focus`, those that it speaks of."""
    current = [work for work in works if not work.is_replaced]
    definers: dict[str, dict[str, Term]] = {}
    for work in current:
        for term in defined[work.id]:
            if focus is None or (term.name in focus and len(term.name) >= TELLING_CHARACTERS):
                definers.setdefault(term.name, {})[work.id] = term
    # Each is looked for in every document, so only those that are defined most often.
    sought = set(sorted(definers, key=lambda name: -len(definers[name]))[:MOST_SOUGHT])
    users = {n: _users(n, current, by) if n in sought else [] for n, by in definers.items()}
    reach = {name: len(definers[name]) + len(users[name]) for name in definers}
    widest = sorted(reach, key=lambda name: -reach[name])
    drawn = [name for name in widest if focus or reach[name] > 1][:MOST_DRAWN]
    joined = {end for edge in builder.edges.values() for end in (edge.from_node, edge.to_node)}
    for work in current if focus is None else ():
        is_alone = work.id not in joined and not any(work.id in definers[name] for name in drawn)
        if is_alone or len(current) <= FEW_DOCUMENTS:
            drawn += [term.name for term in defined[work.id][:OWN_TERMS]]
    for name in drawn:
        grounds = [term.ground for term in reversed(definers[name].values())]  # the newest first
        node = builder.node(name, "concept", grounds, description=grounds[0].quote)
        for work_id, term in definers[name].items():
            builder.edge((work_id, node), "applies_to", [term.ground], "defines")
        for work in users[name]:
            ground = work.ground(work.sentence_at(work.text.find(name)))
            builder.edge((work.id, node), "uses", [ground], "mentions")


def _users(name: str, works: Sequence[Work], definers: dict[str, Term]) -> list[Work]:
    if len(name) < TELLING_CHARACTERS:
        return []
    return [w for w in works if w.id not in definers and w.text.count(name) >= FEWEST_USES]
