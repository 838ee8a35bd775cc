"""`factdesk user`."""

from typing import TYPE_CHECKING, get_args

import click

from factdesk.contracts.people import UserRole
from factdesk.gateway.cli.local import at_desk

if TYPE_CHECKING:
    from factdesk.gateway.services.administration import Users
    from factdesk.gateway.services.desk import Desk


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
    """Print a new API token for a user, and void their old ones."""
    click.echo(at_desk(lambda desk, _: desk.accounts.replace_token(name)))


@command.command()
@click.argument("name", required=False)
def link(name: str | None) -> None:
    """Print a link that signs a user (by default, you) in to the pages, once."""
    from factdesk.agents.settings import load_settings
    from factdesk.gateway.ownership import Ownership

    path = at_desk(lambda desk, admin: _users(desk).sign_in_link(admin, name or admin.id))
    address = Ownership(load_settings().home).address()
    if address is None:
        click.echo("No server runs on this data folder; put its address in front.", err=True)
    click.echo((address.url if address else "") + path)


@command.command("list")
def list_users() -> None:
    """List users, with their roles and groups."""
    for account in at_desk(lambda desk, admin: _users(desk).all(admin)):
        state = "disabled" if account.disabled else "active"
        groups = ", ".join(account.groups) or "-"
        click.echo(f"{account.id}  {account.role:10}  {state:8}  {account.name}  ({groups})")


@command.command("role")
@click.argument("name")
@click.argument("role", type=click.Choice(get_args(UserRole)))
def set_role(name: str, role: UserRole) -> None:
    """Change a user's role."""
    at_desk(lambda desk, admin: _users(desk).change(admin, name, role=role))


@command.command()
@click.argument("name")
def disable(name: str) -> None:
    """Stop a user's tokens and links from working. Their records stay."""
    at_desk(lambda desk, admin: _users(desk).change(admin, name, disabled=True))


@command.command()
@click.argument("name")
def enable(name: str) -> None:
    """Let a disabled user in again."""
    at_desk(lambda desk, admin: _users(desk).change(admin, name, disabled=False))


@command.command()
@click.argument("name")
def tokens(name: str) -> None:
    """List a user's tokens."""
    for each in at_desk(lambda desk, admin: _users(desk).tokens(admin, name)):
        click.echo(f"{each.id}  made {each.created_at}  expires {each.expires_at or 'never'}")


@command.command()
@click.argument("name")
@click.option("--days", type=float, help="Let it expire.")
def issue(name: str, days: float | None) -> None:
    """Print a further API token for a user, and keep their others."""
    click.echo(at_desk(lambda desk, admin: _users(desk).issue_token(admin, name, days)).token)


@command.command()
@click.argument("name")
@click.argument("token_id")
def revoke(name: str, token_id: str) -> None:
    """Revoke one token, by the id that `factdesk user tokens` shows."""
    at_desk(lambda desk, admin: _users(desk).revoke_token(admin, name, token_id))


def _users(desk: "Desk") -> "Users":
    from factdesk.gateway.services.administration import Users

    return Users(desk.db)
