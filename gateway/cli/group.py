"""`factdesk group`."""

from typing import TYPE_CHECKING

import click

from factdesk.gateway.cli.local import at_desk

if TYPE_CHECKING:
    from factdesk.gateway.services.administration import Groups
    from factdesk.gateway.services.desk import Desk
    from factdesk.store.allowances import Allowance
    from factdesk.store.groups import Group

_LIMIT = click.IntRange(0)


@click.group("group")
def command() -> None:
    """Manage groups, their members and their rights."""


@command.command("list")
def list_groups() -> None:
    """List groups, with their members, allowances and the libraries shared with them."""
    libraries = at_desk(lambda desk, user: desk.libraries.all(user))
    for group in at_desk(lambda desk, user: _groups(desk).all(user)):
        _show(group)
        for library in libraries:
            if group.name in library.shared_with:
                click.echo(f"  library: {library.id}  {library.name}")


@command.command()
@click.argument("name")
def add(name: str) -> None:
    """Make a group."""
    _show(at_desk(lambda desk, user: _groups(desk).create(user, name)))


@command.command()
@click.argument("group")
def delete(group: str) -> None:
    """Delete a group. Its members keep their records."""
    at_desk(lambda desk, user: _groups(desk).delete(user, group))


@command.command()
@click.argument("group")
@click.argument("name", metavar="USER")
def join(group: str, name: str) -> None:
    """Put a user into a group."""
    _show(at_desk(lambda desk, user: _groups(desk).set_member(user, group, name, member=True)))


@command.command()
@click.argument("group")
@click.argument("name", metavar="USER")
def leave(group: str, name: str) -> None:
    """Take a user out of a group."""
    _show(at_desk(lambda desk, user: _groups(desk).set_member(user, group, name, member=False)))


@command.command()
@click.argument("group")
@click.option("--research/--no-research", default=True, help="Whether members may start runs.")
@click.option("--model", "models", multiple=True, help="Allow only these; `none` is quote mode.")
@click.option("--runs-per-day", type=_LIMIT)
@click.option("--tokens-per-day", type=_LIMIT)
@click.option("--runs-at-once", type=_LIMIT)
def allow(group: str, research: bool, models: tuple[str, ...], **quota: int | None) -> None:
    """Replace a group's allowance. The quota is for each member; what is left out has no limit."""
    from factdesk.store.allowances import Allowance

    _allow(group, Allowance(research, models or None, **quota))


@command.command()
@click.argument("group")
def reset(group: str) -> None:
    """Remove a group's allowance, so that it has no say in what its members may run."""
    _allow(group, None)


@command.command()
@click.argument("group")
@click.argument("library", metavar="LIBRARY")
@click.option("--undo", is_flag=True, help="Stop sharing it.")
def share(group: str, library: str, undo: bool) -> None:
    """Let a group search and read a library of yours, named by its id or its name."""
    from factdesk.gateway.services.libraries import Libraries

    named = [s.id for s in at_desk(lambda d, user: d.libraries.all(user)) if s.name == library]
    if len(named) > 1:
        raise click.UsageError(f"several libraries have that name; choose from {', '.join(named)}")
    change = Libraries.unshare if undo else Libraries.share
    library_id = named[0] if named else library
    shared = at_desk(lambda desk, user: change(desk.libraries, user, library_id, group))
    click.echo(f"{shared.id}  {shared.name}: shared with {', '.join(shared.shared_with) or '-'}")


def _allow(group: str, allowance: "Allowance | None") -> None:
    _show(
        at_desk(
            lambda desk, user: _groups(desk).allow(
                user, group, allowance, desk.settings.research_endpoints
            )
        )
    )


def _show(group: "Group") -> None:
    click.echo(f"{group.name}: {', '.join(group.members) or 'no members'}")
    if allowance := group.allowance:
        terms = ["may research" if allowance.research else "may not research"]
        if allowance.models is not None:
            terms.append(f"models {', '.join(allowance.models) or 'none'}")
        for name in ("runs_per_day", "tokens_per_day", "runs_at_once"):
            if (limit := getattr(allowance, name)) is not None:
                terms.append(f"{limit:,} {name.replace('_', ' ')}")
        click.echo(f"  allowance: {'; '.join(terms)}")


def _groups(desk: "Desk") -> "Groups":
    from factdesk.gateway.services.administration import Groups

    return Groups(desk.db)
