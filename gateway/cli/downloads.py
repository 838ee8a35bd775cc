"""Fetches what the stack needs, in the foreground, where its progress can be seen."""

import click

from factdesk.agents.models.catalogue import catalogue
from factdesk.agents.models.files import fetch_model, find_model
from factdesk.agents.settings import Settings
from factdesk.bus.program import fetch_program, find_program


def model_names(settings: Settings) -> list[str]:
    return list(dict.fromkeys(spec.name for spec in catalogue(settings).values()))


def fetch_missing(settings: Settings) -> None:
    if not settings.nats_url and not find_program(settings.cache, settings.nats_server):
        click.echo("Fetching nats-server, once", err=True)
        fetch_program(settings.cache)
    missing = [name for name in model_names(settings) if not find_model(name, settings.models_dir)]
    for count, name in enumerate(missing, 1):
        click.echo(f"Downloading model {count} of {len(missing)}, once: {name}", err=True)
        fetch_model(name, settings.models_dir)
