"""Fetches what the stack needs, in the foreground, where its progress can be seen."""

import click

from factdesk.agents.models.catalogue import catalogue
from factdesk.agents.models.files import fetch_model
from factdesk.agents.settings import Settings
from factdesk.bus.program import fetch_program, find_program


def model_names(settings: Settings) -> list[str]:
    return list(dict.fromkeys(spec.name for spec in catalogue(settings).values()))


def fetch_for_start(settings: Settings) -> None:
    """Every library needs the embedder, in the background. A run fetches the other models."""
    if not settings.nats_url and not find_program(settings.cache, settings.nats_server):
        click.echo("Fetching nats-server, once", err=True)
        fetch_program(settings.cache)
    if not settings.embedding_endpoint:
        fetch_model(catalogue(settings)["embed"].name, settings.models_dir)


def fetch_missing(settings: Settings) -> None:
    fetch_for_start(settings)
    for name in model_names(settings):
        fetch_model(name, settings.models_dir)
