"""The route that searches for papers."""

from typing import Annotated

from litestar import get
from litestar.di import NamedDependency
from litestar.params import QueryParameter

from factdesk.agents.sources.papers.paper import Years
from factdesk.gateway.services import papers
from factdesk.gateway.services.desk import Desk

Year = Annotated[int | None, QueryParameter(ge=papers.FIRST_YEAR, le=papers.LAST_YEAR)]


@get("/papers/search", summary="Search arXiv, Semantic Scholar and OpenAlex at once")
async def search_papers(
    desk: NamedDependency[Desk],
    words: Annotated[str, QueryParameter(name="query", description="English keywords")],
    from_year: Year = None,
    to_year: Year = None,
    limit: Annotated[int, QueryParameter(ge=1, le=papers.MAX_PAPERS)] = papers.PAPERS,
) -> papers.PaperHits:
    return await papers.search_papers(desk, words, Years(from_year, to_year), limit)


ROUTES = [search_papers]
