"""`factdesk template`."""

from collections.abc import Awaitable, Callable
from typing import IO, TYPE_CHECKING, TypeVar

import click

from factdesk.contracts.errors import Unreadable
from factdesk.contracts.values import one_line
from factdesk.gateway.cli.local import at_desk

if TYPE_CHECKING:
    from factdesk.contracts.people import User
    from factdesk.gateway.services.templates import Templates

T = TypeVar("T")


@click.group("template")
def command() -> None:
    """List, add and remove report templates.

    To make your own: `factdesk template show report > memo.toml`, change its name and sections,
    and `factdesk template add memo.toml`.
    """


@command.command("list")
def list_() -> None:
    """List the built-in templates, then your own."""
    views = _with_templates(lambda templates, user: templates.all(user))
    width = max(len(view.name) for view in views)
    for view in views:
        sections = one_line(", ".join(title.en for title in view.sections))
        click.echo(f"{view.name:{width}}  {'built in' if view.built_in else 'yours':8}  {sections}")


@command.command()
@click.argument("name")
def show(name: str) -> None:
    """Print a template's TOML."""
    click.echo(_with_templates(lambda templates, user: templates.get(user, name)).source, nl=False)


@command.command()
@click.argument("file", type=click.File(encoding="utf-8-sig"))
def add(file: IO[str]) -> None:
    """Add a template from a TOML file, or replace yours of the same name. Prints the name."""
    from factdesk.agents.templates import MAX_TEMPLATE_CHARACTERS

    try:
        source = file.read(MAX_TEMPLATE_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise Unreadable(f"cannot read {file.name}: TOML must be saved as UTF-8") from None
    click.echo(_with_templates(lambda templates, user: templates.save(user, source)).name)


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a template of your own. Records that were made with it keep their copy."""
    _with_templates(lambda templates, user: templates.remove(user, name))


def _with_templates(work: "Callable[[Templates, User], Awaitable[T]]") -> T:
    from factdesk.gateway.services.templates import Templates

    return at_desk(lambda desk, user: work(Templates(desk.db), user))
