"""The interface of a paper service."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from factdesk.agents.sources.calls import Call
from factdesk.agents.sources.client import Client
from factdesk.agents.sources.papers.paper import ANY_YEAR, Paper, Years


class PaperClient(Client[Paper]):
    """Only `search` is required. The others give None where the service cannot answer."""

    cached = True
    has_reference_lists: ClassVar[bool] = False

    @abstractmethod
    def search(self, query: str, years: Years = ANY_YEAR, *, page: int = 1) -> Call[Paper]:
        """`query` is English keywords."""

    def look_up(self, paper: Paper) -> Call[Paper] | None:
        """One paper, by whichever of its ids the service knows."""
        return None

    def references(self, paper: Paper) -> Call[Paper] | None:
        return None

    def citations(self, paper: Paper) -> Call[Paper] | None:
        return None

    def retractions(self, papers: Sequence[Paper]) -> Call[Paper] | None:
        """The same papers, each saying whether it has been retracted."""
        return None

    def reference_lists(self, papers: Sequence[Paper]) -> Call[Paper] | None:
        """The same papers with their `references`, in one call."""
        return None
