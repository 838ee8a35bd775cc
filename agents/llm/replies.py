"""From what a model wrote to a validated value."""

import json
import re
from typing import Annotated, Any, TypeVar

import json_repair
from pydantic import BaseModel, BeforeValidator, ValidationError

from factdesk.agents.llm.completions import Schema
from factdesk.agents.llm.failures import BadReply
from factdesk.contracts.values import one_line

MOST_STARTS = 20  # braces at which an object is looked for
LONGEST_REPAIRED = 40_000  # characters

Shape = TypeVar("Shape", bound=BaseModel)

_THOUGHT_ENDS = re.compile(r"</think(?:ing)?>", re.I)
_THOUGHT_STARTS = re.compile(r"<think(?:ing)?>", re.I)
_OBJECT_STARTS = re.compile(r"""\{\s*["'\w]""")
_LINK = re.compile(
    r"\b(?:https?|ftp|file)://[^\s<>()（）“”\"，。；]*[^\s<>()（）“”\"，。；.,;:!?]"
    r"|(?<![a-z])www\.[\w./?=&%#-]*\w|\b10\.\d{4,9}/[^\s，。；]*\w"
    r"|(?<![a-z0-9.-])[a-z0-9.@-]{1,80}\.(?:com|org|net|gov|edu|info|io|cn|example)(?![a-z])"
    r"(?:[/.][a-z0-9./?=&%#_-]*[a-z0-9])?",
    re.I,
)
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]{0,200})\]\([^()\s]{0,2000}\)")
_MARK = r"[EP]?\d{1,3}(?:\s*[,，、;–-]\s*[EP]?\d{1,3}){0,20}"
_NUMBER_MARK = re.compile(rf" ?(?:[\[【]\^?{_MARK}[\]】]|[(（](?=E){_MARK}[)）])")
_EMPHASIS = re.compile(r"\*\*|^(?:#{1,6}|[-*•]|\d{1,2}[.)]) ")


def _as_ids(value: object) -> object:
    """Models write one id without its list, an id as a number, and nothing as null."""
    listed = [] if value is None else [value] if isinstance(value, str | int) else value
    return [str(e) if isinstance(e, int) else e for e in listed] if type(listed) is list else listed


Ids = Annotated[list[str], BeforeValidator(_as_ids)]


def without_thinking(text: str) -> str:
    """Either tag may be missing: some chat templates open the thought, and a cut leaves it open."""
    return _THOUGHT_STARTS.split(_THOUGHT_ENDS.split(text)[-1])[0].strip()


def plain(text: str, *, code_spans: bool = False) -> str:
    """One line with no markup and no number marks: code writes those."""
    text = _MARKDOWN_LINK.sub(r"\1", one_line(text))
    text = _EMPHASIS.sub("", _NUMBER_MARK.sub("", text))
    are_paired = text.count("`") % 2 == 0 and "``" not in text
    return one_line(text if code_spans and are_paired else text.replace("`", ""))


def links_in(text: str) -> list[str]:
    return _LINK.findall(text)


def without_links(text: str) -> str:
    return _LINK.sub("…", text)


def parse(text: str, shape: type[Shape]) -> Shape:
    """The object in a reply, wherever it stands and however its strings are escaped."""
    problem = "it holds no JSON object"
    decoder = json.JSONDecoder(strict=False)
    starts = [found.start() for found in _OBJECT_STARTS.finditer(text)][:MOST_STARTS]
    for start in starts:
        try:
            return shape.model_validate(_encodable(decoder.raw_decode(text, start)[0]))
        except ValidationError as error:
            problem = first_problem(error) if start == starts[0] else problem
        except (ValueError, RecursionError):
            problem = "its JSON is not well formed" if start == starts[0] else problem
    body = text[starts[0] : text.rfind("}") + 1] if starts else ""
    # Repair would also close what was cut off, and half a reply must not pass for a whole one.
    if body and len(body) <= LONGEST_REPAIRED and body.count("{") <= body.count("}"):
        try:
            return shape.model_validate(_encodable(json_repair.loads(body)))
        except ValidationError as error:
            problem = first_problem(error)
        except (ValueError, RecursionError):
            problem = "its JSON cannot be repaired"
    raise BadReply(problem)


def _encodable(value: object) -> object:
    """An escape can spell half of a surrogate pair, which could be neither stored nor sent."""
    written = json.dumps(value, ensure_ascii=False)
    return json.loads(written.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))


def first_problem(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or 'the object'}: {first['msg']}"


def strict_schema(shape: type[BaseModel]) -> Schema:
    """As OpenAI wants it: every property required, no other allowed, and no defaults."""

    def tighten(node: Any) -> Any:
        if isinstance(node, list):
            return [tighten(item) for item in node]
        if not isinstance(node, dict):
            return node
        kept = {k: tighten(v) for k, v in node.items() if k not in ("default", "title")}
        if "properties" in node:
            properties = {name: tighten(each) for name, each in node["properties"].items()}
            kept |= {"properties": properties, "required": list(properties)}
            kept["additionalProperties"] = False
        return kept

    schema: Schema = tighten(shape.model_json_schema())
    return schema
