"""The failures of outside services and pages, which a report can word in either language."""

from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.phrases import phrase
from factdesk.contracts.values import Language


class Fault(FactdeskError):
    """`code` names its phrase in the catalogue's `outside`, and `values` fill that in."""

    def __init__(self, code: str, **values: object) -> None:
        self._values = values
        super().__init__(say(code, "en", **values), code=code)

    def told(self, language: Language) -> str:
        return say(self.code, language, **self._values)


class TransientFault(Fault):
    """The same call may work after a wait."""

    def __init__(self, code: str, *, wait: float | None = None, **values: object) -> None:
        super().__init__(code, **values)
        self.wait = wait


def say(code: str, language: Language, **values: object) -> str:
    return phrase(f"outside.{code}", language, **values)
