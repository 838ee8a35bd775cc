"""The prompts: one text file each, with `$names` that only code fills. Material goes in as JSON."""

import json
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
    return {name: value for name in names if (value := getattr(task, name))}


def material(**fields: object) -> str:
    """Empty fields are left out. `<` is escaped, so no source can spell a chat template's token."""
    kept = {name: value for name, value in fields.items() if value}
    return json.dumps(kept, ensure_ascii=False).replace("<", "\\u003c")
