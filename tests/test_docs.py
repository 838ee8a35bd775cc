"""The manual names what exists, and all of it: links, paths, commands, options and settings."""

import re
import shlex
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import click
import pytest
from markdown_it import MarkdownIt

from factdesk.agents.settings import Settings
from factdesk.agents.settings.language_models import Endpoint
from factdesk.gateway.cli.main import cli
from tests.paths import ROOT

DOCS = ROOT / "docs"
MANUAL = sorted(DOCS.rglob("*.md"))
READMES = [ROOT / "README.md", ROOT / "README.zh.md", ROOT / "examples" / "README.md"]
FOLDERS = "agents|benchmarks|bus|contracts|deploy|examples|gateway|scripts|store|tests"
# Read by the program or the tests, but not settings.
OTHER_VARIABLES = {"config", "fuzz_rounds", "slow_tests", "walks"}


@cache
def tokens(page: Path) -> list:
    blocks = MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = [
        after.content
        for token, after in zip(tokens(page), tokens(page)[1:], strict=False)
        if token.type == "heading_open"
    ]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page: Path) -> list[tuple[Path, str]]:
    targets = [token.attrs.get("href") or token.attrs.get("src") for token in tokens(page)]
    local = [unquote(t).partition("#") for t in targets if t and "://" not in t]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in local]


def code_in(page: Path) -> list[str]:
    """Each span of inline code, and each line of a code block."""
    code = [token.content for token in tokens(page) if token.type in ("code_inline", "fence")]
    return [line for text in code for line in text.replace("\\\n", " ").splitlines()]


def first_cells(page: Path, head: str) -> list[list[str]]:
    """The code spans in the first cell of each row, in the tables whose first head is `head`."""
    tables = re.findall(rf"^\| {head} \|.*\n(?:\|.*\n)+", page.read_text(encoding="utf-8"), re.M)
    rows = [row for table in tables for row in table.splitlines()[2:]]
    return [re.findall(r"`([^`]+)`", row.split("|")[1]) for row in rows]


def subcommands(command: click.Command) -> dict[str, click.Command]:
    if not isinstance(command, click.Group):
        return {}
    context = click.Context(command)
    return {name: command.get_command(context, name) for name in command.list_commands(context)}


def test_links_and_anchors_resolve():
    broken = [
        f"{page.relative_to(ROOT)}: {target.name}#{anchor}"
        for page in (*MANUAL, *READMES, ROOT / "CHANGELOG.md")
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    assert set(MANUAL) - {target for target, _ in links(index)} == {index}


def test_paths_and_benchmarks_exist():
    path = re.compile(rf"(?<![\w./-])(?:{FOLDERS})/[\w./-]+")
    missing = []
    for page in (*MANUAL, *READMES):
        code = "\n".join(code_in(page))
        named = path.findall(code)
        named += [f"benchmarks/{name}" for name in re.findall(r"-m benchmarks\.(\w+)", code)]
        missing += [
            f"{page.name}: {name}"
            for name in named
            if not (ROOT / name).exists() and not (ROOT / f"{name}.py").exists()
        ]
    assert not missing


def test_the_reference_lists_exactly_the_commands():
    listed = set()
    for spans in first_cells(DOCS / "reference" / "commands.md", "Command"):
        for span in spans:
            words = [word for word in span.split() if word.isalpha() and word.islower()]
            if words[0] == "factdesk":
                group = words[1]
                listed.add(" ".join(words[1:]))
            else:  # as in "`factdesk user add`, `list`"
                listed.add(f"{group} {words[0]}")
    real = {
        f"{name} {subcommand}".strip()
        for name, command in subcommands(cli).items()
        for subcommand in subcommands(command) or [""]
    }
    assert listed == real


@pytest.mark.parametrize("page", [*MANUAL, *READMES], ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_use_real_commands_and_options(page):
    for line in code_in(page):
        if not (found := re.match(r"(?:\$ |scripts/)?factdesk ([a-z].*)", line)):
            continue
        name, *words = [word.strip("[]") for word in shlex.split(found[1], comments=True)]
        command = subcommands(cli)[name]
        command = subcommands(command).get(words[0] if words else "", command)
        options = {option for p in command.params for option in (*p.opts, *p.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= {*options, "--help"}, line


@pytest.mark.parametrize(
    ("head", "model"), [("Setting", Settings), ("Field of an endpoint", Endpoint)]
)
def test_the_reference_lists_exactly_the_settings(head, model):
    rows = first_cells(DOCS / "reference" / "settings.md", head)
    assert sorted(name for row in rows for name in row) == sorted(model.model_fields)


def test_every_variable_that_is_named_is_a_setting():
    text = "\n".join(page.read_text(encoding="utf-8") for page in (*MANUAL, *READMES))
    named = {name.lower().partition("__")[0] for name in re.findall(r"FACTDESK_([A-Z_]+)", text)}
    assert named <= {*Settings.model_fields, *OTHER_VARIABLES}
