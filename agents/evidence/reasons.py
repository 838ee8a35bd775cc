"""What the checker says."""

from factdesk.contracts.phrases import phrase
from factdesk.contracts.values import Language

_MOST_QUOTED = 160


def reason(key: str, language: Language, *values: object, **named: object) -> str:
    return phrase(f"checker.{key}", language, *values, **named)


def short(text: str) -> str:
    text = " ".join(text.split()).strip("，,；;。. ")
    return text if len(text) <= _MOST_QUOTED else text[: _MOST_QUOTED - 1] + "…"
