"""The failures of outside services and pages, which a report can word in either language."""

from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.failures import Failure, FailureValue


class Fault(FactdeskError):
    """`code` names its phrase in the catalogue's `outside`, and `values` fill that in."""

    def __init__(self, code: str, **values: FailureValue) -> None:
        super().__init__(outside(code, **values), code=code)


class TransientFault(Fault):
    """The same call may work after a wait."""

    def __init__(self, code: str, *, wait: float | None = None, **values: FailureValue) -> None:
        super().__init__(code, **values)
        self.wait = wait


def outside(code: str, **values: FailureValue) -> Failure:
    return Failure(f"outside.{code}", values)
