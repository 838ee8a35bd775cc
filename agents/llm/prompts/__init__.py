"""The prompts: one text file each, with `$names` that only code fills. Material goes in as JSON."""

import json
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from string import Template

from factdesk.contracts.task import Task
from factdesk.contracts.values import Language

LANGUAGE_NAMES: dict[Language, str] = {"zh": "Simplified Chinese (简体中文)", "en": "English"}


@cache
def _template(name: str) -> Template:
    return Template(files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8").strip())


def fill(name: str, /, **values: object) -> str:
    return _template(name).substitute(values)


def wishes(task: Task) -> dict[str, str]:
    names = ("topic", "goal", "scope", "audience", "guidance")
    said = {name: value for name in names if (value := getattr(task, name))}
    return said | ({"chapter_contract": quoted(asdict(task.chapter))} if task.chapter else {})


def setting(task: Task) -> dict[str, object]:
    """The reader's wishes, and what was said before a follow-up."""
    turns = [asdict(turn) for turn in task.conversation]
    return {"wishes": wishes(task), "conversation": turns, "after": task.after}


def genre(task: Task) -> str:
    return fill("genre_own" if task.template_source else f"genre_{task.template}")


def material(**fields: object) -> str:
    return quoted({name: value for name, value in fields.items() if value})


def quoted(value: object) -> str:
    """`<` is escaped, so no source can spell a chat template's token."""
    return json.dumps(value, ensure_ascii=False).replace("<", "\\u003c")
