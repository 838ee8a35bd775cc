"""`factdesk verify`: re-check an evidence bundle. It needs no network, models or data folder."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from factdesk.gateway.exports.verification import Verification

MOST_PROBLEMS_SHOWN = 50


def _digest(ctx: click.Context, param: click.Parameter, value: str | None) -> str:
    if value is not None and not re.fullmatch("[0-9a-fA-F]{64}", value):
        raise click.BadParameter("a package digest is 64 hexadecimal digits")
    return value or ""


@click.command()
@click.argument("bundle", type=click.Path(path_type=Path))
@click.option(
    "--digest",
    metavar="SHA256",
    callback=_digest,
    help="The package digest that the bundle must have, from a copy of the report that you trust.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.pass_context
def command(ctx: click.Context, bundle: Path, digest: str, as_json: bool) -> None:
    """Re-check an evidence bundle, offline, and name what was altered.

    Checks the package's digest, each source snapshot, every quote, the report and the decisions.
    Exits with 1 on a problem, and with 2 if BUNDLE cannot be read as a bundle.
    """
    import msgspec

    from factdesk.gateway.exports.verification import verify_bundle

    result = verify_bundle(bundle, digest)
    if as_json:
        fields = {"ok": not result.problems, **msgspec.to_builtins(result)}
        click.echo(msgspec.json.format(msgspec.json.encode(fields)).decode())
    else:
        for line in _problems(result) if result.problems else _intact(result, bool(digest)):
            # The words come from a stranger's file, and must not steer the terminal.
            click.echo("".join(c if c.isprintable() else " " for c in line))
    ctx.exit(1 if result.problems else 0)


def _problems(result: "Verification") -> Iterator[str]:
    count = len(result.problems)
    yield f"NOT VERIFIED: {_count(count, 'problem')}"
    for problem in result.problems[:MOST_PROBLEMS_SHOWN]:
        yield f"- {problem.file} {problem.what}"
    if count > MOST_PROBLEMS_SHOWN:
        yield f"and {count - MOST_PROBLEMS_SHOWN} more; --json lists them all"


def _intact(result: "Verification", pinned: bool) -> Iterator[str]:
    yield f"Verified: {result.title} (revision {result.version})"
    yield f"Package digest: {result.digest}"
    yield (
        f"{_count(result.snapshots, 'source snapshot')}, {_count(result.quotes, 'quote')} and "
        f"{_count(result.sentences, 'sentence')} match the package."
    )
    if result.calculations:
        yield f"{_count(result.calculations, 'calculated figure')} came out the same again."
    if signed := result.accepted:
        yield f"Its decisions say that {signed.person} accepted it at {signed.time}."
    else:
        yield "It is a draft: no acceptance is in force."
    if pinned:
        yield (
            "It is the package you named. A bundle is not signed, so the decisions, and the words "
            "that the report puts around the package's sentences, are not proved."
        )
    else:
        yield (
            "A bundle is not signed, so one that was rewritten throughout would also pass. "
            "To rule that out, give --digest from a copy of the report that you trust."
        )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
