"""Writing a report where the user asked for it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from factdesk.contracts.errors import BadInput, FactdeskError
from factdesk.gateway.cli.written import require_unedited, write_export
from factdesk.gateway.exports.formats import SUFFIXES, export, format_for

if TYPE_CHECKING:
    from factdesk.gateway.render.dossier import Dossier

out_option = click.option(
    "--out",
    "outs",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help=f"Write a file: {SUFFIXES}; repeatable. Default: print it.",
)


def check_outs(outs: Sequence[Path]) -> None:
    """Before the work, so that a slip of the finger does not cost a run."""
    for out in outs:
        format_for(out)
        if out.is_dir():
            raise BadInput(f"cannot write {out}: it is a folder")
        if not out.parent.is_dir():
            raise BadInput(f"cannot write {out}: there is no folder {out.parent}")
        if not os.access(out if out.exists() else out.parent, os.W_OK):
            raise BadInput(f"cannot write {out}: permission denied")
        require_unedited(out)


def write_outs(dossier: "Dossier", outs: Sequence[Path]) -> None:
    if not outs:
        click.echo(export("md", dossier).decode(), nl=False)
    for out in outs:
        try:
            write_export(out, export(format_for(out), dossier))
        except OSError as error:
            record_id = dossier.package.content.identity.record_id
            raise FactdeskError(
                f"cannot write {out}: {error.strerror}; `factdesk export {record_id}` tries again"
            ) from None
        click.echo(f"Wrote {out}", err=True)
