"""Building a map from a record, or from libraries and papers."""

from factdesk.contracts.maps.model import Atlas
from factdesk.gateway.services.desk import Desk
from factdesk.store.maps.maps import StoredMap
from factdesk.store.records import Record


class Builder:
    def __init__(self, desk: Desk) -> None:
        self._db, self._settings = desk.db, desk.settings

    async def input_of(self, record: Record) -> str:
        return f"0/{record.package_version}" if record.package_version else ""

    async def from_record(self, stored: StoredMap, record: Record, *, ask: bool) -> Atlas:
        return Atlas()

    async def from_recipe(self, stored: StoredMap) -> Atlas:
        return Atlas()
