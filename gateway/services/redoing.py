"""What a run that starts from an existing report takes up, and which text came before it."""

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.orders import Revision
from factdesk.contracts.package import Package
from factdesk.contracts.people import User
from factdesk.store import packages, records, runs
from factdesk.store.database import Database


class Redoing:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def sections(self, user: User, record_id: str) -> dict[str, str]:
        """The titles, by id, of those that the record's last run set out to write again."""
        async with self._db.read() as connection:
            run = (await records.visible(connection, user, record_id)).latest_run
            revision = await runs.revision_of(connection, run.id) if run else None
        if revision is None:
            return {}
        written = revision.base.outputs.draft.sections
        return {each.id: each.title for each in written if each.id in revision.rewrite}

    async def version_before(self, user: User, package: Package) -> int | None:
        """The one that readers had before the change that led to this one.

        That is seldom its parent: an edit makes two versions, and a run one for each round.
        """
        identity = package.content.identity
        async with self._db.read() as connection:
            await records.visible(connection, user, identity.record_id)
            revision = await runs.revision_of(connection, identity.run_id)
            base = await _version_of(connection, revision, package) if revision else None
            if base is None:
                return package.version - 1 or None
            kind = (await runs.get(connection, identity.run_id)).brief.kind
        return base - 1 if kind == "check" and base > 1 else base  # a check starts from the edit


async def _version_of(connection: AsyncConnection, revision: Revision, made: Package) -> int | None:
    """Returns the base's version. A refresh may have moved its quotes, so it is found by text."""
    base = revision.base
    for version in range(made.version - 1, 0, -1):
        content = (await packages.get(connection, base.identity.record_id, version)).content
        if (content.identity, content.outputs.draft) == (base.identity, base.outputs.draft):
            return version
    return None
