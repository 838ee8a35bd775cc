"""What a named person decides. Append-only, made on one digest, and kept outside it."""

from collections.abc import Sequence
from typing import Literal, get_args

from factdesk.contracts.values import Value

PackageAction = Literal["accept", "return", "trim", "defer"]
ItemAction = Literal[
    "override", "choose_side", "keep_both", "keep_unverified", "rewrite", "remove", "send_back"
]
Action = Literal[PackageAction, ItemAction]

PACKAGE_ACTIONS: tuple[PackageAction, ...] = get_args(PackageAction)
_ON_THE_VERSION = ("accept", "return", "override", "keep_both", "keep_unverified")


class Decision(Value, frozen=True):
    id: str
    action: Action
    person: str
    time: str  # ISO, UTC
    package_digest: str
    reason: str
    item: str = ""  # the key of the open item
    item_text: str = ""  # what it said, for the record
    text: str = ""  # the side that was chosen, or the new wording
    scope: str = ""  # what the decision covers
    reservations: str = ""
    ai_disclosure: str = ""
    refresh_on: str = ""  # ISO date on which to look at it again

    def settles(self, kind: str) -> bool:
        """Whether its item may stay as it is. The other actions close one by changing the text."""
        if self.action == "rewrite":
            return kind == "conflict"  # the sides stay on show beside the new sentence
        return self.action in ("override", "choose_side", "keep_both", "keep_unverified")


def signature_on(digest: str, decisions: Sequence[Decision]) -> Decision | None:
    """A signature covers neither a later override nor a later return.

    It outlasts being put off, and any decision that only leads to another version.
    """
    named = (d for d in reversed(decisions) if d.person and d.package_digest == digest)
    last = next((d for d in named if d.action in _ON_THE_VERSION), None)
    return last if last and last.action == "accept" else None
