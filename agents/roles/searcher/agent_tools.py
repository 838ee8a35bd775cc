"""The tools that a Searcher's model may call. None takes an address."""

from pydantic import BaseModel, ConfigDict


class _Arguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Passage(_Arguments):
    first: int
    last: int | None = None


class Answer(_Arguments):
    """Ends the reading. Arguments: {"passages": [{"first": line number, "last": line number}], "complete": false if part of the need is left open}."""  # noqa: E501

    passages: list[Passage]
    complete: bool = True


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
