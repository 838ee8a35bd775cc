"""Which paper cites which: by a paper service's data, or by a paper's own list of references."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.works import Work, paper_of
from factdesk.agents.sources.papers.paper import TELLING_TITLE_LETTERS, Cites, plain_title
from factdesk.contracts.maps.model import MAX_TEXT_CHARACTERS, Ground, Origin

CROWDED = 1.5  # citations for each paper, past which a graph is no longer read


class _Link(NamedTuple):
    cited: str
    citing: str
    ground: Ground
    origin: Origin


def draw_citations(
    builder: MapBuilder, papers: Sequence[Work], told: Iterable[Cites], names: Mapping[str, str]
) -> None:
    """`names` holds what each paper is known by, such as BERT."""
    links = [*_from_services(papers, told), *_from_references(papers)]
    pairs = {(link.cited, link.citing) for link in links}
    implied = implied_by_chains(pairs) if len(pairs) > CROWDED * len(papers) else set()
    for work in papers:  # the one that its abstract speaks of most is drawn in any case
        abstract = f"{work.title} {work.words(work.abstract or (0, 0))}"
        said = [(abstract.count(names[a]), a) for a, b in pairs if b == work.id and a in names]
        if said and max(said)[0]:
            implied.discard((max(said)[1], work.id))
    for id_, count in Counter(cited for cited, _ in pairs).items():
        if node := builder.nodes.get(id_):
            lines = (node.description, builder.say("cited_here", count=count))
            builder.nodes[id_] = replace(node, description="\n".join(filter(None, lines)))
    for cited, citing, ground, origin in links:
        if (cited, citing) not in implied:
            builder.citation((cited, citing), "influences", [ground], "cited_by", origin)
    if implied:
        builder.note("note_implied", count=len(implied), whole=len(pairs))


def implied_by_chains(pairs: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """Taken out one at a time, so that papers which cite each other stay joined."""
    after: defaultdict[str, set[str]] = defaultdict(set)
    for one, other in pairs:
        after[one].add(other)
    implied = set()
    for one, other in sorted(pairs):
        after[one].remove(other)
        reached, waiting = {one}, [one]
        while waiting and other not in reached:
            waiting += (new := after[waiting.pop()] - reached)
            reached |= new
        if other in reached:
            implied.add((one, other))
        else:
            after[one].add(other)
    return implied


def _from_services(papers: Sequence[Work], told: Iterable[Cites]) -> Iterator[_Link]:
    by_key = {key: work for work in papers for key in paper_of(work.card).keys}
    for citing, cited, service in told:
        one, other = (
            next((by_key[key] for key in paper.keys if key in by_key), None)
            for paper in (cited, citing)
        )
        if one and other and one is not other:
            yield _Link(one.id, other.id, Ground(service, url=citing.web_link), "citation")


def _from_references(papers: Sequence[Work]) -> Iterator[_Link]:
    titles = {work: plain_title(work.title) for work in papers}
    telling = {w: t for w, t in titles.items() if len(t) >= TELLING_TITLE_LETTERS}
    for work in papers:
        for block in (block for block in work.blocks if block.kind == "bibliography"):
            span = block.start, min(block.end, block.start + MAX_TEXT_CHARACTERS)
            entry = plain_title(work.words(span))
            for other, title in telling.items():
                if other is not work and title in entry:
                    yield _Link(other.id, work.id, work.ground(span), "source")
