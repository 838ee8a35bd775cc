"""The report templates: one TOML file each, in this folder."""

from functools import cache
from importlib.resources import files

import msgspec

from factdesk.contracts.errors import BadInput
from factdesk.contracts.task import Task
from factdesk.contracts.templates import Template


def template_names() -> tuple[str, ...]:
    return tuple(_built_in())


def template_named(name: str) -> Template:
    if name not in _built_in():
        known = ", ".join(template_names())
        raise BadInput(f"no template is named {name!r}; choose from {known}", code="no_template")
    return _built_in()[name]


def template_of(task: Task) -> Template:
    source = task.template_source
    return parse_template(source) if source else template_named(task.template)


def parse_template(toml: str) -> Template:
    try:
        return msgspec.toml.decode(toml, type=Template)
    except msgspec.DecodeError as error:
        raise BadInput(f"the template is not valid: {error}", code="bad_template") from error


@cache
def _built_in() -> dict[str, Template]:
    found = [file for file in files(__name__).iterdir() if file.name.endswith(".toml")]
    templates = [parse_template(file.read_text(encoding="utf-8")) for file in found]
    return {template.name: template for template in sorted(templates, key=lambda t: t.name)}
