"""Errors whose type tells the caller its next move. `code` is stable; the message is for people."""

from factdesk.contracts.failures import StoredFailure


class FactdeskError(Exception):
    code = "failed"

    def __init__(self, message: StoredFailure, *, code: str = "") -> None:
        """One that may be stored and shown later takes a `Failure`."""
        super().__init__(str(message))
        self.failure = message
        self.code = code or self.code


class BadInput(FactdeskError):
    """The caller must change what it sent."""

    code = "bad_input"


class Unreadable(BadInput):
    """A file cannot be read. The message names the cause, and the mend where there is one."""

    code = "unreadable_file"


class NotFound(FactdeskError):
    """The object does not exist, or is somebody else's."""

    code = "not_found"


class Unauthenticated(FactdeskError):
    code = "unauthenticated"


class Forbidden(FactdeskError):
    code = "forbidden"


class WrongState(FactdeskError):
    """The object's present state forbids the action."""

    code = "wrong_state"


class TryLater(FactdeskError):
    """A passing fault: the same call may work after a wait."""

    code = "try_later"


class TooMany(FactdeskError):
    """The caller is past a limit of rate or of queued work."""

    code = "too_many_requests"

    def __init__(self, message: str, *, code: str = "", wait_seconds: int = 1) -> None:
        super().__init__(message, code=code)
        self.wait_seconds = wait_seconds


class SetupNeeded(FactdeskError):
    """Something must be installed or configured; trying again will not help."""

    code = "setup_needed"


class ContractBreach(FactdeskError):
    """A role's output touches what the role does not own."""

    code = "contract_breach"
