"""The tools that a Searcher's model may call. None takes an address."""

from pydantic import BaseModel, ConfigDict

from factdesk.agents.llm.replies import Ids


class _Arguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Passage(_Arguments):
    need: str | None = None
    first: int
    last: int | None = None
    value: str | None = None
    earlier: list[int] | None = None


class Answer(_Arguments):
    """Ends the reading. Arguments: {"passages": [{"need": its id, "first": line number, "last": line number, "value": only for a cell, "earlier": only for a change}], "worked_out": [ids], "incomplete": [ids of the needs that are answered only in part]}."""  # noqa: E501

    passages: list[Passage] = []
    worked_out: Ids = []
    incomplete: Ids = []


class Search(_Arguments):
    """Searches the documents. Arguments: {"query": a short question or keywords}."""

    query: str


class SearchWeb(_Arguments):
    """Searches the web and reads the best pages. Arguments: {"query": keywords}."""

    query: str


class Outline(_Arguments):
    """Lists a document's sections with their line numbers. Arguments: {"document": its id}."""

    document: str


class Read(_Arguments):
    """Reads on in a document. Arguments: {"first": line number, "last": line number}."""

    first: int
    last: int
