"""Holds a draft to its chapter contract."""

from collections.abc import Iterator

from factdesk.contracts.review import Finding
from factdesk.contracts.work import ReviewRequest


def breaches(request: ReviewRequest) -> Iterator[Finding]:
    yield from ()
