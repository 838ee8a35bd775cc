"""The background work of every gateway."""

from factdesk.gateway.services.desk import Desk


class Chore:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    async def run(self) -> None: ...

    def wake(self) -> None: ...

    def stop(self) -> None: ...
