"""What a statement leaves unsaid and its document's structure supplies."""

from typing import Literal

from factdesk.contracts.values import Value

# A result has happened; a plan is a target or a forecast; a view is what someone holds.
Mood = Literal["", "result", "plan", "rule", "view"]


class Context(Value, frozen=True):
    """What is not known stays empty."""

    subject: str = ""  # whose statement it is: a place, a company, an issuer, a law
    speaker: str = ""  # who says it, in a transcript or in minutes
    years: tuple[int, ...] = ()  # that it is about, in order; not when it was written
    mood: Mood = ""
    headings: tuple[str, ...] = ()  # outermost first, with those that open a paragraph
    lead: str = ""  # the words that introduce its list
    unit: str = ""  # of a table's figures, as written above it
    is_code: bool = False
