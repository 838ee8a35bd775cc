"""What went wrong outside, in words for a report in either language."""

import tomllib
from functools import cache
from importlib.resources import files

from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.values import Language


class Fault(FactdeskError):
    """`code` names its wording in faults.toml, and `values` fill that in."""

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
    return wording()[code][language].format(**values)


@cache
def wording() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("faults.toml").read_text(encoding="utf-8"))
