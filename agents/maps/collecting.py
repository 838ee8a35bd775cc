"""The documents and papers that a map with no record is built from."""

import asyncio

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.sources.papers.citing import described
from factdesk.agents.sources.papers.keywords import english_queries
from factdesk.agents.sources.papers.lookup import PaperLookup
from factdesk.agents.sources.papers.paper import Paper, Years, merged
from factdesk.agents.sources.papers.ranking import ranked
from factdesk.agents.sources.papers.starting import MAX_CHARACTERS, starting_papers
from factdesk.contracts.errors import BadInput, NotFound, TryLater, WrongState
from factdesk.contracts.failures import worded
from factdesk.contracts.maps.items import checked_label, shown
from factdesk.contracts.maps.model import Recipe
from factdesk.contracts.maps.rebuilding import items_of
from factdesk.contracts.sources import Source, SourceCard
from factdesk.store import libraries, sources
from factdesk.store.maps.maps import StoredMap
from factdesk.store.values import today

MAX_LIBRARIES = 50
MAX_GIVEN = 1_000
MOST_DOCUMENTS = 200
MOST_CHARACTERS = 20_000_000
MOST_PAPERS = 50
FOUND_PAPERS = 20
MOST_NOTED = 10


def checked_recipe(recipe: Recipe) -> Recipe:
    if len(recipe.library_ids) > MAX_LIBRARIES:
        raise BadInput(f"a map may be built from at most {MAX_LIBRARIES} libraries")
    if len(recipe.papers) > MAX_GIVEN or sum(map(len, recipe.papers)) > MAX_CHARACTERS:
        raise BadInput(
            f"give at most {MAX_GIVEN:,} papers, in at most {MAX_CHARACTERS:,} characters"
        )
    search = recipe.search.strip() and checked_label(recipe.search, "a search")
    if search and not english_queries([search], search):
        raise BadInput("the paper services need English keywords", code="english_needed")
    ids = dict.fromkeys(checked_label(id_, "a library id") for id_ in recipe.library_ids)
    return Recipe(tuple(ids), tuple(filter(str.strip, recipe.papers)), search)


async def documents_for(
    connection: AsyncConnection, stored: StoredMap, builder: MapBuilder
) -> list[Source]:
    """Those that the map's owner may read now, whoever builds it. The newest, if too many."""
    cards: dict[str, SourceCard] = {}
    for library_id in stored.recipe.library_ids:
        try:
            await libraries.scope(connection, stored.owner_id, library_id)
        except NotFound:
            if not stored.revision:
                raise
            builder.note("note_library_gone")
            continue
        entries = (await libraries.entries(connection, library_id)).values()
        cards |= {entry.card.digest: entry.card for entry in entries if entry.card}
    built = any(item.sources and item.origin != "hand" for item in items_of(stored.atlas))
    if built and not (cards or stored.recipe.papers or stored.recipe.search):
        raise WrongState(
            "no document is left to build this map from, so it stays as it is", code="sources_gone"
        )
    read: list[Source] = []
    characters = 0
    for card in sorted(cards.values(), key=lambda card: card.about.date, reverse=True):
        if len(read) == MOST_DOCUMENTS or characters > MOST_CHARACTERS:
            builder.note("note_documents", shown=len(read), whole=len(cards))
            break
        read.append(await sources.get(connection, card.id))
        characters += len(read[-1].document.text)
    return read


async def papers_for(lookup: PaperLookup, recipe: Recipe, builder: MapBuilder) -> list[Paper]:
    """Raises if none can be had, since an empty map would say that the field is empty."""
    if not recipe.papers and not recipe.search:
        return []
    given, unparsed = await asyncio.to_thread(starting_papers, recipe.papers, whole=True)
    if unparsed and not given and not recipe.search:
        raise BadInput(f"{shown(unparsed[0])} is no DOI, arXiv id or BibTeX entry")
    found = await _search(lookup, recipe.search) if recipe.search else []
    known = [await described(lookup, paper) for paper in given[:MOST_PAPERS]]
    papers = merged([*(paper for paper in known if paper.title), *found])
    causes = [f"{name}: {worded(f.failure, 'en')}" for name, f in sorted(lookup.failures.items())]
    if not papers and not lookup.clients:
        raise WrongState("no paper service is turned on", code="papers_not_set_up")
    if not papers and not lookup.answered:
        raise TryLater(f"no paper service answered ({'; '.join(causes)})", code="no_service")
    if missing := [*unparsed, *(paper.label for paper in known if not paper.title)]:
        builder.note("note_not_found", count=len(missing), names="; ".join(missing[:MOST_NOTED]))
    if recipe.search and not found:
        builder.note("note_no_hits")
    if (whole := len(papers) + len(given[MOST_PAPERS:])) > MOST_PAPERS:
        builder.note("note_documents", shown=len(papers[:MOST_PAPERS]), whole=whole)
    for name, fault in sorted(lookup.failures.items()):
        builder.note("labelled", name=name, text=worded(fault.failure, builder.language))
    return papers[:MOST_PAPERS]


async def _search(lookup: PaperLookup, words: str) -> list[Paper]:
    queries = english_queries([words], words)
    calls = (client.search(queries[0], Years()) for client in lookup.clients)
    found = merged(p for some in await asyncio.gather(*map(lookup.ask, calls)) for p in some)
    return ranked((paper for paper in found if paper.title), queries, int(today()[:4]))[
        :FOUND_PAPERS
    ]
