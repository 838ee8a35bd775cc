"""`factdesk fetch`."""

import shutil
from pathlib import Path

import click

from factdesk.contracts.errors import FactdeskError


@click.command("fetch")
@click.option(
    "--to",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Gather everything in this folder, to carry into a closed network.",
)
def command(folder: Path | None) -> None:
    """Download the models and nats-server, after which nothing needs a network."""
    from factdesk.agents.models.files import fetch_model
    from factdesk.agents.settings import load_settings
    from factdesk.bus.program import NAME, fetch_program, find_program
    from factdesk.gateway.cli.downloads import fetch_missing, model_names

    settings = load_settings()
    fetch_missing(settings)
    if folder is None:
        return
    folder = folder.absolute()
    program = find_program(settings.cache, settings.nats_server) or fetch_program(settings.cache)
    try:
        for name in model_names(settings):
            if not Path(name).expanduser().is_absolute():
                click.echo(f"Copying {name}", err=True)
                source = fetch_model(name, settings.models_dir)
                if source != folder / name:
                    shutil.copytree(source, folder / name, dirs_exist_ok=True)
        if program != folder / NAME:
            shutil.copy(program, folder / NAME)
    except OSError as error:
        raise FactdeskError(f"cannot write to {folder}: {error.strerror or error}") from None
    click.echo("Copy the folder to the other machine, and set these to its place there:", err=True)
    click.echo(f"FACTDESK_MODELS_DIR={folder}\nFACTDESK_NATS_SERVER={folder / NAME}")
