"""Who is asking."""

from typing import Literal

from factdesk.contracts.values import Value

UserRole = Literal["researcher", "editor", "admin"]


class User(Value, frozen=True):
    id: str
    name: str
    role: UserRole

    @property
    def may_decide(self) -> bool:
        return self.role in ("editor", "admin")
