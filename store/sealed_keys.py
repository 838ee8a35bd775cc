"""The keys in `connections` are encrypted, with a secret that is in no database and no backup."""

import base64
import hashlib
import json
import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.keys import SEALED
from factdesk.store import connections
from factdesk.store.connections import StoredConnection
from factdesk.store.database import Database

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet

SECRET_FILE = "secret.key"


class Sealer:
    """Seals with the settings' first secret, and also opens with the rest and a SQLite file's.

    Whoever can open such a file can read its neighbour. PostgreSQL's clients share no folder, so
    there the settings must give the secret, and roles get it with them.
    """

    def __init__(self, db: Database, given: Sequence[str]) -> None:
        self._db, self._given = db, given
        self._file = db.file.with_name(SECRET_FILE) if db.file else None

    def sealed(self, stored: StoredConnection) -> StoredConnection:
        """Seals a row whose key, if it has one, is in the clear. Raises SetupNeeded."""
        if not (key := _key_of(stored)):
            return stored
        if self._file and not self._given:
            _make_secret(self._file)
        if not (cipher := self._cipher()):
            raise SetupNeeded(
                "a key is stored only encrypted: set FACTDESK_SECRET_KEY to the same long random "
                "text on every gateway, and restart them",
                code="no_secret_key",
            )
        return _with_key(stored, SEALED + cipher.encrypt(key.encode()).decode())

    def opened(self, stored: StoredConnection) -> StoredConnection:
        """A key that none of the secrets opens comes back as SEALED alone."""
        if not (key := _key_of(stored)).startswith(SEALED):
            return stored
        from cryptography.fernet import InvalidToken

        if cipher := self._cipher():
            with suppress(InvalidToken):
                return _with_key(stored, cipher.decrypt(key.removeprefix(SEALED)).decode())
        return _with_key(stored, SEALED)

    async def seal_older(self, stored: Sequence[StoredConnection]) -> None:
        """The rows of releases that kept keys in the clear. With no secret they have to wait."""
        if any(map(_is_clear, stored)) and (self._given or self._file):
            async with self._db.write() as connection:
                for each in filter(_is_clear, await connections.listed(connection)):
                    await connections.change(connection, self.sealed(each))

    def _cipher(self) -> "MultiFernet | None":
        from cryptography.fernet import Fernet, MultiFernet  # most processes have no key to open

        texts = list(self._given)
        if self._file and self._file.exists():
            texts.append(self._file.read_text(encoding="utf-8").strip())
        digests = (hashlib.sha256(text.encode()).digest() for text in texts)
        return (
            MultiFernet([Fernet(base64.urlsafe_b64encode(d)) for d in digests]) if texts else None
        )


async def drop_clear_keys(connection: AsyncConnection) -> int:
    """Drops the keys from a copy of a database that is not sealed yet. Returns how many."""
    clear = list(filter(_is_clear, await connections.listed(connection)))
    for each in clear:
        await connections.change(connection, _with_key(each, SEALED))
    return len(clear)


def _key_of(stored: StoredConnection) -> str:
    return json.loads(stored.settings).get("key") or ""


def _with_key(stored: StoredConnection, key: str) -> StoredConnection:
    return stored._replace(settings=json.dumps(json.loads(stored.settings) | {"key": key}))


def _is_clear(stored: StoredConnection) -> bool:
    return bool(key := _key_of(stored)) and not key.startswith(SEALED)


def _make_secret(file: Path) -> None:
    """Its caller is the database's one writer, so no other makes it at the same time."""
    if not file.exists():
        with NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:  # for the user alone
            draft.write(secrets.token_hex(32) + "\n")
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(file)
