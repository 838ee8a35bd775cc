"""`factdesk serve`."""

import asyncio
import logging
import os
import sys
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from factdesk.gateway.services.desk import Desk


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option("--for-guests", is_flag=True, hidden=True)  # how `research` starts it
def command(host: str, port: int, for_guests: bool) -> None:
    """Run the pages and the HTTP API, with their Ray and NATS, until Ctrl-C."""
    from factdesk.agents.runtime.logs import FORMAT, log_to_file
    from factdesk.agents.runtime.services import Services
    from factdesk.agents.settings import load_settings
    from factdesk.gateway.cli.downloads import fetch_for_start
    from factdesk.gateway.ownership import Ownership, make_home
    from factdesk.gateway.server import listen, serve, url_of

    settings = load_settings()
    services = Services(settings)
    if for_guests:
        services.cluster.import_ray()
        if not os.read(0, 1):  # the command turned out to need no server
            return
    make_home(settings)
    logging.basicConfig(format=FORMAT)
    log_to_file(settings.home, "gateway")
    ownership = Ownership(settings.home)
    with ownership.own(), listen(host, 0 if for_guests else port) as listener:
        fetch_for_start(settings)
        url = url_of(listener)
        click.echo(f"Starting on {url} with the data in {settings.home}", err=True)

        async def on_open(desk: "Desk") -> None:
            # A cluster's logs are read by more people than may be its admin.
            if not for_guests and (sys.stderr.isatty() or not settings.database_url):
                from factdesk.gateway.services.administration import Users

                admin = await desk.accounts.local_user()
                path = await Users(desk.db).sign_in_link(admin, admin.id)
                click.echo(f"Sign in (the link works once): {url}{path}", err=True)

        def on_ready() -> None:
            click.echo(f"Ready. The API is described at {url}/schema", err=True)

        asyncio.run(
            serve(settings, services, listener, ownership, on_open, on_ready, for_guests=for_guests)
        )
