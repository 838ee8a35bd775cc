"""`factdesk roles`."""

import click

from factdesk.gateway.services.roles import role_views


@click.command("roles")
def command() -> None:
    """Show each role's contract: what it gets, may produce, and must not do."""
    for role in role_views():
        click.echo(f"{role.id}: {role.objective}")
        for step in role.steps:
            check = f"; checked: {step.check}" if step.check else ""
            click.echo(f"  {step.step}: {step.gets} v{role.input_version} -> {step.owns}{check}")
        click.echo(f"  must not: {'; '.join(role.forbidden)}")
        click.echo(
            f"  stops {role.stops}"
            + (f", and hands to the {role.hands_to}" if role.hands_to else "")
        )
