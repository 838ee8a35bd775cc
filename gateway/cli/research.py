"""`factdesk research`."""

from pathlib import Path

import click

from factdesk.contracts.task import Mode, Task
from factdesk.contracts.values import Language
from factdesk.gateway.cli.outputs import out_option


@click.command("research")
@click.argument("question")
@click.option(
    "--docs",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A file, or a folder to read with its sub-folders; repeatable.",
)
@click.option("--web", is_flag=True, help="Also search the web (not in this version).")
@click.option("--papers", is_flag=True, help="Also search papers (not in this version).")
@click.option("--mode", type=click.Choice(["quick", "deep"]), default="quick", show_default=True)
@click.option(
    "--template",
    default="report",
    show_default=True,
    metavar="NAME",
    help="report, briefing_outline, speech_draft or chapter.",
)
@click.option("--max-words", type=int, help="A ceiling; a Chinese character is half a word.")
@click.option("--language", type=click.Choice(["zh", "en"]), help="Default: the question's.")
@out_option
def command(
    question: str,
    docs: tuple[Path, ...],
    web: bool,
    papers: bool,
    mode: Mode,
    template: str,
    max_words: int | None,
    language: Language | None,
    outs: tuple[Path, ...],
) -> None:
    """Answer QUESTION from your documents with a checked, cited report."""
    from factdesk.gateway.cli.researching import research

    task = Task(question, mode, template, max_words, web=web, papers=papers, language=language)
    research(task, docs, outs)
