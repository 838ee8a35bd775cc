"""What a role may ask of the store."""

from typing import Protocol

from factdesk.contracts.sources import Source


class Shelf(Protocol):
    async def source(self, source_id: str) -> Source:
        """The stored snapshot. Raises NotFound."""
