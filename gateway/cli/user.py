"""`factdesk user`."""

from typing import get_args

import click

from factdesk.contracts.people import UserRole
from factdesk.gateway.cli.local import at_desk


@click.group("user")
def command() -> None:
    """Manage users and their tokens."""


@command.command()
@click.argument("name")
@click.option(
    "--role", type=click.Choice(get_args(UserRole)), default="researcher", show_default=True
)
def add(name: str, role: UserRole) -> None:
    """Add a user and print their API token. It cannot be shown again."""
    click.echo(at_desk(lambda desk, _: desk.accounts.add(name, role)))


@command.command()
@click.argument("name")
def token(name: str) -> None:
    """Print a new API token for a user, and void their old one."""
    click.echo(at_desk(lambda desk, _: desk.accounts.replace_token(name)))
