"""The report templates: the built-in ones are the TOML files in this folder."""

import re
from functools import cache
from importlib.resources import files

import msgspec
from msgspec.structs import astuple, replace

from factdesk.contracts.chapter import ChapterContract
from factdesk.contracts.errors import BadInput
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.task import Task
from factdesk.contracts.templates import Template, TemplateSection, Words
from factdesk.contracts.values import Language, one_line

MAX_TEMPLATE_CHARACTERS = 100_000
MAX_SECTIONS = 100
LONGEST_TOPIC = 200  # characters, in a title
_NAME = re.compile(r"\w[\w-]{0,63}")
_KEY = re.compile(r"\w{1,64}")  # it starts a section's id, in which a hyphen joins the parts


def template_names() -> tuple[str, ...]:
    return tuple(built_in_sources())


def template_named(name: str) -> Template:
    if name not in built_in_sources():
        known = ", ".join(template_names())
        raise BadInput(f"no template is named {name!r}; choose from {known}", code="no_template")
    return _built_in(name)


def template_of(task: Task) -> Template:
    source = task.template_source
    template = parse_template(source) if source else template_named(task.template)
    topic = one_line(task.topic)[:LONGEST_TOPIC] or "{question}"
    title = Words(*(text.replace("{topic}", topic) for text in astuple(template.title)))
    template = replace(template, title=title)
    if task.chapter is None:
        return template
    sections = tuple(_briefed(section, task.chapter) for section in template.sections)
    return replace(template, sections=sections)


def parse_template(toml: str) -> Template:
    if len(toml) > MAX_TEMPLATE_CHARACTERS:
        raise _invalid(f"it is longer than {MAX_TEMPLATE_CHARACTERS:,} characters")
    try:
        template = msgspec.toml.decode(toml.removeprefix("\ufeff"), type=Template)
    except (msgspec.DecodeError, ValueError) as error:
        raise _invalid(str(error)) from error
    except RecursionError:
        raise _invalid("it is nested too deeply") from None
    sections = (*template.sections, *template.guide_sections)
    if not _NAME.fullmatch(template.name):
        raise _invalid("its `name` must be 1 to 64 letters, digits, hyphens or underscores")
    if not template.sections or len(sections) > MAX_SECTIONS:
        raise _invalid(f"it must have 1 to {MAX_SECTIONS} sections")
    for section in sections:
        if not _KEY.fullmatch(section.key):
            raise _invalid(
                f"the key {section.key!r} must be 1 to 64 letters, digits or underscores"
            )
        if not all(text.strip() for text in (section.title.zh, section.title.en, *section.cues)):
            raise _invalid(f"section {section.key} has an empty title or cue")
        if section.most is not None and section.most < 1:
            raise _invalid(f"section {section.key}: `most` must be at least 1")
    return template


def _invalid(cause: str) -> BadInput:
    return BadInput(f"the template is not valid: {cause}", code="bad_template")


@cache
def built_in_sources() -> dict[str, str]:
    """Each file is named after its template."""
    found = sorted(files(__name__).iterdir(), key=lambda file: file.name)
    return {
        file.name.removesuffix(".toml"): file.read_text(encoding="utf-8")
        for file in found
        if file.name.endswith(".toml")
    }


@cache
def _built_in(name: str) -> Template:
    return parse_template(built_in_sources()[name])


def _briefed(section: TemplateSection, contract: ChapterContract) -> TemplateSection:
    """The author's place says what was agreed, so that nobody has to look the contract up."""
    agreed = {
        "goals": {"goals": contract.goals},
        "scope": {
            "scope": contract.scope,
            "non_scope": contract.non_scope,
            "neighbours": tuple(neighbour.title for neighbour in contract.neighbours),
        },
    }.get(section.key, {})
    if not (asked := section.for_author):
        return section

    def words(language: Language) -> str:
        say = Phrases("planner", language)
        lines = [
            say(f"agreed.{part}")
            + say.join("semicolon", (one_line(entry).rstrip(".。") for entry in entries))
            + say("stop")
            for part, entries in agreed.items()
            if entries
        ]
        return say.join("space", [asked.of(language), *lines])

    return replace(section, for_author=Words(words("zh"), words("en")))
