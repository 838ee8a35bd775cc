"""How far a site is trusted, by its domain alone: what a page says of itself counts for nothing."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import get_args

from factdesk.agents.sources.web.urls import host_of
from factdesk.contracts.sources import Grade

UNKNOWN: Grade = "C"


def grade_of(url: str, own: Mapping[str, Grade]) -> Grade:
    """The longest listed ending of the host decides. `own` are the operator's entries."""
    table = _built_in() | {domain.lower().strip("."): grade for domain, grade in own.items()}
    labels = host_of(url).split(".")
    endings = (".".join(labels[at:]) for at in range(len(labels)))
    return next((table[ending] for ending in endings if ending in table), UNKNOWN)


@cache
def _built_in() -> dict[str, Grade]:
    listed = tomllib.loads(files(__package__).joinpath("grades.toml").read_text(encoding="utf-8"))
    return {domain: grade for grade in get_args(Grade) for domain in listed[grade]}
