"""Users and their tokens."""

import getpass

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import BadInput, NotFound, Unauthenticated
from factdesk.contracts.people import User, UserRole
from factdesk.contracts.values import one_line
from factdesk.gateway.services.limits import checked_name
from factdesk.store import sessions, users
from factdesk.store.database import Database

STREAM_TOKEN_SECONDS = 600
SIGN_IN_SECONDS = 24 * 60 * 60
SESSION_SECONDS = 30 * 24 * 60 * 60


class Accounts:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def add(self, name: str, role: UserRole) -> str:
        """Returns the new user's token, which is not stored and cannot be shown again."""
        async with self._db.write() as connection:
            return (await add_user(connection, name, role))[1]

    async def replace_token(self, name: str) -> str:
        async with self._db.write() as connection:
            user = await users.named(connection, one_line(name))
            if user is None:
                raise NotFound(f"there is no user named {name}")
            await users.revoke_tokens(connection, user, "api")
            await sign_out_everywhere(connection, user)
            return await users.issue_token(connection, user, "api")

    async def local_user(self) -> User:
        """The command line's own user: an admin named after the login."""
        try:
            name = one_line(getpass.getuser())
        except (KeyError, OSError):  # a container's user may have no name
            name = "local"
        async with self._db.write() as connection:
            while not (user := await users.named(connection, name)):
                if not await users.named_alike(connection, name):
                    return await users.add(connection, name, "admin")
                name += " (local)"
            return user

    async def local_token(self) -> str:
        """Issues the token for this machine's programs, and voids the one before."""
        user = await self.local_user()
        async with self._db.write() as connection:
            await users.revoke_tokens(connection, user, "local")
            return await users.issue_token(connection, user, "local")

    async def stream_token(self, user: User, run_id: str) -> str:
        """Opens one run's events and nothing else, since it travels in a URL."""
        async with self._db.write() as connection:
            return await users.issue_token(
                connection, user, f"events:{run_id}", STREAM_TOKEN_SECONDS
            )

    async def authenticate(self, token: str, *, stream_of: str | None = None) -> User:
        purposes = ("api", "local") if stream_of is None else (f"events:{stream_of}",)
        async with self._db.read() as connection:
            user = await users.holder_of(connection, token, *purposes)
        if user is None:
            raise Unauthenticated("the token is unknown or has expired, or its user is disabled")
        return user

    async def sign_in(self, token: str) -> str:
        """Trades a sign-in code, which works once, or an API token for a session."""
        async with self._db.write() as connection:
            user = await users.holder_of(connection, token, "sign-in")
            if not (user and await sessions.spend(connection, token, "sign-in")):
                user = await users.holder_of(connection, token, "api", "local")
            if user is None:
                raise Unauthenticated(
                    "the link or token is unknown, used or expired", code="bad_sign_in"
                )
            seconds = min(SESSION_SECONDS, await sessions.seconds_left(connection, token))
            return await users.issue_token(connection, user, "session", seconds)

    async def signed_in(self, session: str) -> User:
        async with self._db.read() as connection:
            user = await users.holder_of(connection, session, "session")
        if user is None:
            raise Unauthenticated("you are not signed in")
        return user

    async def sign_out(self, session: str) -> None:
        async with self._db.write() as connection:
            await sessions.spend(connection, session, "session")


async def sign_in_path(connection: AsyncConnection, user: User) -> str:
    """The code follows `#`, so it reaches no proxy's log, and a link preview cannot use it up."""
    return f"/sign-in#{await users.issue_token(connection, user, 'sign-in', SIGN_IN_SECONDS)}"


async def sign_out_everywhere(connection: AsyncConnection, user: User) -> None:
    """Ends all of a user's sessions, since a voided token's holder may have signed in with it."""
    for purpose in ("session", "sign-in"):
        await users.revoke_tokens(connection, user, purpose)


async def add_user(connection: AsyncConnection, name: str, role: UserRole) -> tuple[User, str]:
    name = checked_name(name, "a user's")
    if known := await users.named_alike(connection, name):
        raise BadInput(
            f"there is already a user named {known.name}; see `factdesk user token`",
            code="name_taken",
        )
    user = await users.add(connection, name, role)
    return user, await users.issue_token(connection, user, "api")
