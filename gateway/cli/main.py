"""The `factdesk` command. Each subcommand is imported only when it runs, so `--help` is instant."""

import gc
import importlib
import io
import os
import sys

import click

from factdesk.agents.runtime.garbage import collect_seldom
from factdesk.contracts.errors import BadInput, FactdeskError

# Each is a module beside this one, with a click command named `command`.
COMMANDS = {
    "research": "Answer a question from your documents with a checked, cited report.",
    "list": "List your records.",
    "show": "Show where a record stands and what is open.",
    "outline": "Show a held outline, or approve it.",
    "edit": "Change a report's sentences and headings, and have them checked.",
    "manuscript": "Start a record from a text that you have already written.",
    "rerun": "Redo one section, or whatever a changed source has made stale.",
    "regenerate": "Make and run a new version of a record.",
    "compare": "Compare two versions claim by claim.",
    "ask": "Ask a cited follow-up question of a record, or a one-off one of documents.",
    "inbox": "List what waits for an editor.",
    "decide": "Settle an open item, or return, trim or defer a record.",
    "accept": "Sign the present revision of a record.",
    "export": "Write a record's report as Markdown, Word, JSON or an evidence bundle.",
    "map": "Show, export and rebuild maps.",
    "supervisor": "Review what was decided and what has changed, and search the story graph.",
    "references": "Print a record's references as BibTeX or GB/T 7714.",
    "share": "Make or revoke a read-only link to a report.",
    "pack": "Save a record whole, to move it.",
    "unpack": "Import a record that was saved whole.",
    "archive": "Archive a record, or bring it back.",
    "delete": "Delete a record that has no finished report.",
    "template": "Manage your own templates.",
    "check": "Audit anyone's draft against sources.",
    "verify": "Re-check an evidence bundle, offline.",
    "read": "Print the text that is extracted from a file.",
    "serve": "Run the pages and the HTTP API, with their Ray and NATS.",
    "mcp": "Serve other agents by MCP, on standard input and output.",
    "status": "Show replicas, queues and dead letters.",
    "roles": "Show what each role gets, may produce, and must not do.",
    "scale": "Change how many replicas a role has.",
    "retry": "Try dead letters again.",
    "backup": "Save the database, while it is in use.",
    "restore": "Bring a backup back.",
    "move": "Copy this data folder's database into PostgreSQL.",
    "user": "Manage users and their tokens.",
    "group": "Manage groups, their members and their rights.",
    "purge": "Erase a document or a record for good.",
    "diagnostics": "Show coverage, rework and the checker's stops.",
    "fetch": "Download the models and nats-server now, or gather them for a closed network.",
    "doctor": "Say what is installed, reachable or wrong, and how to mend it.",
}
_MODULES = {"supervisor": "story"}  # where the module has another name
INTERRUPTED = 130


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = _MODULES.get(cmd_name, cmd_name)
        command: click.Command = importlib.import_module(f"{__package__}.{module}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="factdesk", prog_name="factdesk")
def cli() -> None:
    """Reports in which every sentence can be checked."""


def main() -> None:
    collect_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    status = _run()
    gc.freeze()  # or Python would look through every object once more as it exits
    sys.exit(status)


def _run() -> int:
    try:
        status = cli.main(prog_name="factdesk", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        return _fail(error.format_message(), 2)
    except FactdeskError as error:
        return _fail(str(error), 2 if isinstance(error, BadInput) else 1)
    except click.Abort:
        return _fail("cancelled", INTERRUPTED)
    except BrokenPipeError:  # as in `factdesk read FILE | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status if isinstance(status, int) else 0


def _fail(cause: str, status: int) -> int:
    click.echo(f"factdesk: {' '.join(cause.split())}", err=True)
    return status
