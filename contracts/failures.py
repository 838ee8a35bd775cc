"""What went wrong, kept as a code and values, so that each reader gets it in their own language."""

from collections.abc import Iterable

import msgspec

from factdesk.contracts.phrases import phrase
from factdesk.contracts.values import Language, Value


class Failure(Value, frozen=True):
    code: str  # the full key of its phrase. Stored, so never renamed
    values: "dict[str, str | int | float | Failure | tuple[Failure | str, ...]]" = {}  # noqa: RUF012

    def __hash__(self) -> int:
        return hash((self.code, frozenset(self.values.items())))

    def __str__(self) -> str:
        """In English, for the API, the command line and the log."""
        return worded(self, "en")


# Earlier releases stored the words themselves, and those are shown as they are.
StoredFailure = Failure | str
FailureValue = StoredFailure | int | float | tuple[StoredFailure, ...]


def failure(code: str, /, **values: FailureValue) -> Failure:
    return Failure(code, values)


def as_one(failures: Iterable[StoredFailure]) -> StoredFailure:
    """Several as one. Empty if there are none."""
    each = tuple(dict.fromkeys(failures))
    return failure("common.several", causes=each) if len(each) > 1 else each[0] if each else ""


def worded(stored: StoredFailure | None, language: Language) -> str:
    if not isinstance(stored, Failure):
        return stored or ""
    values: dict[str, object] = dict(stored.values)
    for name, value in stored.values.items():
        if isinstance(value, Failure | tuple):
            parts = value if isinstance(value, tuple) else (value,)
            between = phrase("common.semicolon", language)
            values[name] = between.join(worded(part, language) for part in parts)
    try:
        return phrase(stored.code, language, **values)
    except (LookupError, ValueError):  # a later release stored it
        return " ".join([stored.code, *map(str, values.values())])


def to_column(stored: StoredFailure | None) -> str | None:
    """For a text column, in which earlier releases kept the words."""
    return msgspec.json.encode(stored).decode() if isinstance(stored, Failure) else stored


def from_column(text: str | None) -> StoredFailure | None:
    try:
        return text and msgspec.json.decode(text, type=Failure)
    except msgspec.DecodeError:
        return text


def in_english(stored: StoredFailure | None) -> tuple[str | None, Failure | None]:
    """For the API, which gives the words, and the code beside them where there is one."""
    return (str(stored), stored) if isinstance(stored, Failure) else (stored, None)


def of_role(code: str, role: str, **values: FailureValue) -> Failure:
    return failure(code, role=failure(f"run.role.{role}"), **values)
