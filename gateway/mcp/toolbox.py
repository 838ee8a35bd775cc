"""Lists and calls the tools for one user. None of them reaches `desk.decisions`."""

import logging
from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec
from mcp import types
from pydantic import ValidationError

from factdesk.contracts.errors import BadInput, FactdeskError, NotFound, TooMany
from factdesk.contracts.people import User
from factdesk.gateway.mcp import maps, research, sources, story_graph
from factdesk.gateway.mcp.tool import Arguments, Caller, Host, Tell, Tool
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.story.reviews import StoryReviews

log = logging.getLogger(__name__)

TOOLS = {
    tool.name: tool for module in (research, sources, maps, story_graph) for tool in module.TOOLS
}
FAULTS_NAMED = 5


class Toolbox:
    def __init__(self, desk: Desk, user: User, host: Host) -> None:
        self._desk, self._user, self._host = desk, user, host

    async def listed(self) -> list[types.Tool]:
        story = await StoryReviews(self._desk).get(self._user)
        met = {None: True, "files": self._host.is_local, "story": story.enabled}
        return [_described(tool) for tool in TOOLS.values() if met[tool.needs]]

    async def call(self, name: str, given: Mapping[str, Any], tell: Tell) -> types.CallToolResult:
        """A failure is a result too: the model must read its cause to mend the call."""
        try:
            tool = TOOLS.get(name)
            if tool is None or (tool.needs == "files" and not self._host.is_local):
                raise NotFound(f"there is no tool {name[:100]!r}", code="unknown_tool")
            await self._desk.live.refresh()
            caller = Caller(self._desk, self._user, self._host, tell)
            return _result(await tool.run(caller, _checked(tool, given)))
        except TooMany as error:
            return _failure(error.code, f"{error}; try again in {error.wait_seconds} s")
        except FactdeskError as error:
            return _failure(error.code, str(error))
        except Exception:
            log.exception("the tool %s failed", name)
            return _failure("internal_error", "an unexpected error; the log has the details")


@cache
def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=_plain(schema := tool.arguments.model_json_schema(), schema.get("$defs", {})),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "changes",
            open_world_hint=tool.goes_outside,
        ),
    )


def _plain(schema: Any, definitions: Mapping[str, Any]) -> Any:
    """Without references, which some models' APIs refuse, or titles, which only cost tokens."""
    if isinstance(schema, list):
        return [_plain(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if reference := schema.get("$ref"):
        schema = definitions[reference.rpartition("/")[2]] | schema
    return {
        key: _plain(value, definitions)
        for key, value in schema.items()
        if key not in ("$ref", "$defs") and not (key == "title" and isinstance(value, str))
    }


def _checked(tool: Tool, given: Mapping[str, Any]) -> Arguments:
    try:
        return tool.arguments.model_validate_json(msgspec.json.encode(given), extra="forbid")
    except UnicodeEncodeError:
        raise BadInput("the arguments hold half of a surrogate pair") from None
    except ValidationError as error:
        faults = error.errors()[:FAULTS_NAMED]
        named = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in faults)
        raise BadInput("; ".join(named)) from None


def _result(made: object) -> types.CallToolResult:
    if isinstance(made, str):
        return types.CallToolResult(content=[types.TextContent(text=made)])
    encoded = msgspec.json.encode(made)
    return types.CallToolResult(
        content=[types.TextContent(text=encoded.decode())],
        structured_content=msgspec.json.decode(encoded),
    )


def _failure(code: str, cause: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=f"{code}: {cause}")], is_error=True)
