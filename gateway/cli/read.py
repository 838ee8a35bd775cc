"""`factdesk read`: the text that citations into a file would quote."""

from pathlib import Path

import click

from factdesk.contracts.errors import Unreadable


@click.command("read")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--json", "as_json", is_flag=True, help="Add the details, blocks and guide, as JSON.")
def command(file: Path, as_json: bool) -> None:
    """Print the text that is extracted from FILE."""
    import asyncio

    import msgspec

    from factdesk.agents.readers.folders import load
    from factdesk.agents.readers.isolated import IsolatedReader
    from factdesk.contracts.documents import Document

    async def read(data: bytes) -> Document:
        reader = IsolatedReader()
        try:
            return await reader.read(file.name, data)
        finally:
            await reader.aclose()

    try:
        document = asyncio.run(read(load(file)))
    except Unreadable as error:
        raise Unreadable(f"{file}: {error}", code=error.code) from error
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(document.in_english())).decode())
    else:
        click.echo(document.text)
    for part in document.skipped:
        click.echo(f"factdesk: not read: {part}", err=True)
