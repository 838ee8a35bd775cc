"""`factdesk doctor`."""

import asyncio

import click


@click.command("doctor")
@click.option("--outside", is_flag=True, help="Also try each search service and language model.")
def command(outside: bool) -> int:
    """Say what is installed, reachable or wrong, and how to mend it. Exits 1 on a fault."""
    from factdesk.agents.settings import load_settings
    from factdesk.gateway.diagnosis import diagnose

    results = asyncio.run(diagnose(load_settings(), outside=outside))
    for result in results:
        click.echo(f"{result.state:5}  {result.subject}: {result.detail}")
    return int(any(result.state == "WRONG" for result in results))
