"""Each user's table of short names, laid over the built-in one."""

from collections.abc import Sequence

from factdesk.agents.maps.aliases import alias_table
from factdesk.contracts.errors import BadInput, NotFound
from factdesk.contracts.maps.items import checked_label, checked_list, checked_year, shown
from factdesk.contracts.maps.model import Alias
from factdesk.contracts.maps.naming import slug
from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk
from factdesk.store.maps import aliases

MAX_ALIASES = 1_000


class Aliases:
    def __init__(self, desk: Desk) -> None:
        self._db = desk.db

    async def listed(self, user: User) -> list[Alias]:
        async with self._db.read() as connection:
            return list(alias_table(await aliases.of_user(connection, user.id)).values())

    async def put(
        self, user: User, name: str, titles: Sequence[str], year: int | None = None
    ) -> Alias:
        if not titles:
            raise BadInput("give at least one title that the name stands for")
        alias = Alias(
            checked_label(name, "a name"), checked_list(titles, "titles"), checked_year(year)
        )
        async with self._db.write() as connection:
            own = await aliases.of_user(connection, user.id)
            if slug(alias.name) not in own and len(own) >= MAX_ALIASES:
                raise BadInput(f"a table holds at most {MAX_ALIASES:,} aliases of your own")
            await aliases.put(connection, user.id, slug(alias.name), alias)
        return alias

    async def delete(self, user: User, name: str) -> None:
        key = slug(name := checked_label(name, "a name"))
        async with self._db.write() as connection:
            if key not in alias_table(await aliases.of_user(connection, user.id)):
                raise NotFound(f"there is no alias {shown(name)}")
            if key in alias_table({}):
                await aliases.put(connection, user.id, key, Alias(name, ()))
            else:
                await aliases.remove(connection, user.id, key)
