"""One process owns a data folder's stack. Other commands join it, and it outlasts them.

Every lock here is the system's, so it is released however its holder dies.
"""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from factdesk.agents.settings import Settings
from factdesk.contracts.errors import BadInput, WrongState
from factdesk.contracts.values import Value, text_digest

OWNER_WAIT_SECONDS = 10  # an owner that is just stopping gets this long


class Address(Value, frozen=True):
    """`server.json` in the data folder, readable by the user alone."""

    url: str
    token: str
    pid: int
    database: str  # a digest, to tell whether a command and the server mean the same one
    nats: str = ""  # the embedded one's URL, on which a command says that it has written
    ready: bool = True  # it has been able to take work


def make_home(settings: Settings) -> None:
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(
            f"cannot use {settings.home} as the data folder: {error.strerror}", code="bad_setting"
        ) from None


def database_mark(settings: Settings) -> str:
    database = settings.database
    return text_digest(database) if isinstance(database, str) else ""


class Ownership:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._address = home / "server.json"
        self._guests = home / "guests"
        # Held while a guest arrives or the owner leaves, so that the two cannot miss each other.
        self._door = FileLock(home / "door.lock")
        self.left_behind: Address | None = None  # by an owner that was killed

    @contextmanager
    def own(self) -> Iterator[None]:
        lock = FileLock(self._home / "owner.lock")
        try:
            lock.acquire(timeout=0 if self.address() else OWNER_WAIT_SECONDS)
        except Timeout:
            address = self.address()
            where = f" at {address.url} (process {address.pid})" if address else ""
            raise WrongState(
                f"{self._home} is already served{where}", code="folder_owned"
            ) from None
        try:
            self.left_behind = self._written()
            self._address.unlink(missing_ok=True)
            yield
        finally:
            self._address.unlink(missing_ok=True)
            lock.release()

    def announce(self, address: Address) -> None:
        draft = self._address.with_suffix(".tmp")
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        with os.fdopen(descriptor, "wb") as file:
            file.write(msgspec.json.encode(address))
        draft.replace(self._address)

    def seems_served(self) -> bool:
        """A guess that takes no lock, and so makes no file."""
        return self._address.exists()

    def is_owned(self) -> bool:
        return _is_held(self._home / "owner.lock")

    def address(self) -> Address | None:
        """Of a living owner. One that was killed leaves its file behind."""
        address = self._written()
        return address if address and self.is_owned() else None

    def _written(self) -> Address | None:
        try:
            return msgspec.json.decode(self._address.read_bytes(), type=Address)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    @contextmanager
    def visit(self) -> Iterator[None]:
        self._guests.mkdir(exist_ok=True)
        lock = FileLock(self._guests / f"{secrets.token_hex(8)}.lock")
        with self._door:
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def has_guests(self) -> bool:
        with self._door:
            for path in self._guests.glob("*.lock"):
                if _is_held(path):
                    return True
                path.unlink(missing_ok=True)
            return False

    def close_if_deserted(self) -> bool:
        with self._door:
            if self.has_guests():
                return False
            self._address.unlink(missing_ok=True)
            return True


def _is_held(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True
