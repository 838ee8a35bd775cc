"""`factdesk mcp`."""

import click


@click.command("mcp")
def command() -> None:
    """Serve other agents by the Model Context Protocol, on standard input and output.

    It acts as you, on your data folder. It joins or starts the server when a tool needs the roles.
    """
    import asyncio
    import logging

    from factdesk.gateway.mcp.stdio import serve_stdio

    logging.basicConfig(format="factdesk: %(message)s")
    asyncio.run(serve_stdio())
