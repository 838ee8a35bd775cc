"""What the paper services know of some papers, and which of them cites which."""

from collections.abc import Sequence

from factdesk.agents.sources.papers.keywords import keywords_of
from factdesk.agents.sources.papers.lookup import PaperLookup
from factdesk.agents.sources.papers.paper import Cites, Paper, Years, merged, plain_title


async def described(lookup: PaperLookup, given: Paper) -> Paper:
    """From one service after another, until it has an abstract. As it was given, if none knows."""
    for client in lookup.clients:
        if given.abstract:
            break
        if given.doi or given.arxiv_id:
            known = await lookup.ask(client.look_up(given))
        else:
            keywords = " ".join(keywords_of(given.title))
            found = await lookup.ask(client.search(keywords, Years()) if keywords else None)
            known = tuple(p for p in found if plain_title(p.title) == plain_title(given.title))
        given = merged([*known[:1], given])[0]
    return given


async def citations_among(lookup: PaperLookup, papers: Sequence[Paper]) -> tuple[list[Cites], int]:
    """And for how many of them no service gave the references."""
    by_key = {key: paper for paper in papers for key in paper.keys}

    def ours(theirs: Paper) -> Paper | None:
        return next((by_key[key] for key in theirs.keys if key in by_key), None)

    found: list[Cites] = []
    unknown = dict.fromkeys(papers)
    for client in lookup.clients:
        if client.has_reference_lists:
            works = await lookup.ask(client.reference_lists(papers))
            by_id = {work.openalex_id: work for work in works}
            lists = [(ours(w), [by_id.get(id_) for id_ in w.references]) for w in works]
        else:
            lists = [(p, [*await lookup.ask(client.references(p))]) for p in unknown]
        for citing, references in lists:
            if citing and references:
                unknown.pop(citing, None)
                cited = filter(None, map(ours, filter(None, references)))
                found += (Cites(citing, each, client.service.name) for each in cited)
    return found, len(unknown)
