"""`factdesk map`."""

from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from factdesk.contracts.errors import BadInput
from factdesk.contracts.maps.model import Item, Map, Recipe, View
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.values import one_line
from factdesk.gateway.cli.local import at_desk
from factdesk.gateway.cli.options import docs_option
from factdesk.gateway.cli.written import write_export
from factdesk.gateway.exports.mermaid import MAP_FILES, MapFormat, export_map

if TYPE_CHECKING:
    from factdesk.contracts.people import User
    from factdesk.gateway.services.desk import Desk
    from factdesk.gateway.services.maps.maps import Maps

T = TypeVar("T")

map_argument = click.argument("map_id", metavar="RECORD_OR_MAP")
view_option = click.option(
    "--view", type=click.Choice(["graph", "tree", "timeline"]), help="Only this view."
)


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`factdesk map RECORD` shows it."""
        is_id = bool(args) and args[0].startswith(("rec_", "map_"))
        return super().parse_args(ctx, ["show", *args] if is_id else args)


@click.group("map", cls=_Commands)
def command() -> None:
    """Show, export and rebuild maps. Every record has one, under the record's id."""


@command.command()
@map_argument
@view_option
def show(map_id: str, view: View | None) -> None:
    """Print a map as text: its relations, its tree and its timeline."""
    found = _with_maps(lambda maps, user: maps.get(user, map_id, view))
    click.echo("\n".join(_lines(found)))


@command.command()
@map_argument
@view_option
@click.option(
    "--format",
    "format_",
    type=click.Choice(list(MAP_FILES)),
    help="Default: by the file's ending, else Mermaid. `md` holds all three diagrams.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="FILE", help="Write .mmd, .md or .json."
)
def export(map_id: str, view: View | None, format_: MapFormat | None, out: Path | None) -> None:
    """Print or write a map as Mermaid (the graph, unless --view says otherwise) or JSON."""
    by_suffix = {file.suffix: name for name, file in MAP_FILES.items()}
    if not (format_ := format_ or by_suffix.get(out.suffix.lower() if out else ".mmd")):
        raise BadInput(f"cannot write {out}: end it in {', '.join(by_suffix)}, or give --format")
    text = export_map(_with_maps(lambda maps, user: maps.get(user, map_id, view)), format_, view)
    if not out:
        click.echo(text.removesuffix("\n"))
        return
    try:
        write_export(out, text.encode())
    except OSError as error:
        raise BadInput(f"cannot write {out}: {error.strerror}") from None
    click.echo(f"Wrote {out}", err=True)


@command.command()
@map_argument
def rebuild(map_id: str) -> None:
    """Build a map again, keeping hand edits. Asks the paper services and the language model."""
    _tell(_with_maps(lambda maps, user: maps.rebuild(user, map_id)))


@command.command()
@click.argument("title")
@docs_option
@click.option("--paper", "papers", multiple=True, help="A DOI, arXiv id or .bib file; repeatable.")
@click.option("--search", default="", help="Keywords for the paper services, in English.")
def new(title: str, docs: tuple[Path, ...], papers: tuple[str, ...], search: str) -> None:
    """Map documents or papers without asking a question. Prints the map's id."""
    from factdesk.gateway.cli.running import sources_in
    from factdesk.gateway.services.maps.maps import Maps

    files, given = sources_in(docs), tuple(map(_paper_text, papers))

    async def work(desk: "Desk", user: "User") -> Map:
        """Needs no server and no local model."""
        library_ids = (await desk.ingest.library_for(user, docs),) if docs else ()
        for library_id in library_ids:
            async for outcome in desk.ingest.mirror(library_id, files):
                if outcome.error:
                    click.echo(one_line(f"could not use {outcome.name}: {outcome.error}"), err=True)
        return await Maps(desk).create(user, title, None, Recipe(library_ids, given, search))

    _tell(made := at_desk(work))
    click.echo(made.id)


@command.command("list")
def list_() -> None:
    """List the maps that belong to no record."""
    from factdesk.gateway.services.maps.maps import MAX_MAPS

    for each in _with_maps(lambda maps, user: maps.listed(user, MAX_MAPS))[0]:
        click.echo(f"{each.id}  {each.updated_at[:10]}  {each.nodes:4} nodes  {each.title}")


def _with_maps(work: "Callable[[Maps, User], Awaitable[T]]") -> T:
    from factdesk.gateway.services.maps.maps import Maps

    return at_desk(lambda desk, user: work(Maps(desk), user))


def _paper_text(given: str) -> str:
    if not given.lower().endswith(".bib"):
        return given
    try:
        return Path(given).read_text(encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot read {given}: {error}") from None


def _tell(built: Map) -> None:
    counts = f"{built.nodes} nodes, {built.edges} edges, {built.branches} branches"
    for line in (f"Built {counts} and {built.events} events.", *built.notes):
        click.echo(one_line(line), err=True)


def _lines(found: Map) -> Iterator[str]:
    def marked(item: Item, text: str) -> str:
        if item.origin in ("hand", "model"):
            text += f"  [{say(f'by_{item.origin}')}]"
        return one_line(text)

    def section(view: View, lines: list[str]) -> list[str]:
        return ["", say(view), *(f"  {x}" for x in lines or [say("empty")])]

    say = Phrases("map", found.language)
    yield one_line(found.title)
    if graph := found.graph:
        labels = {node.id: node.label for node in graph.nodes}
        joined = {end for edge in graph.edges for end in (edge.from_node, edge.to_node)}
        said = [
            marked(e, f"{labels[e.from_node]} —{e.label or say(e.kind)}→ {labels[e.to_node]}")
            for e in graph.edges
        ]
        alone = [marked(node, node.label) for node in graph.nodes if node.id not in joined]
        yield from section("graph", said + alone)
    if found.tree:
        depths: dict[str | None, int] = {None: -1}
        for branch in found.tree.nodes:
            depths[branch.id] = depths[branch.parent] + 1
        yield from section(
            "tree", ["  " * depths[b.id] + marked(b, b.label) for b in found.tree.nodes]
        )
    if found.timeline:
        dated = [f"{e.time:10}  {marked(e, e.label)}" for e in found.timeline.events]
        yield from section("timeline", dated)
    if found.notes:
        yield from ("", *map(one_line, found.notes))
