"""Options that several commands take."""

from pathlib import Path

import click

record_argument = click.argument("record_id", metavar="RECORD")
docs_option = click.option(
    "--docs",
    multiple=True,
    type=click.Path(path_type=Path, readable=False),
    help="A file, or a folder to read with its sub-folders; repeatable.",
)
digest_option = click.option(
    "--digest",
    default="",
    help="The start of the digest of the revision that you read; refused if there is a newer one.",
)
