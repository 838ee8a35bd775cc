"""One step of a tool conversation: tools go in, and the model's calls come out.

Each step is one prompt that holds the results so far as JSON. So no provider needs its own earlier
messages back, and a server without tool calls can answer the same prompt in JSON.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ValidationError

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Chat, Prompt
from factdesk.agents.llm.failures import BadReply
from factdesk.agents.llm.replies import first_problem, parse, strict_schema

MOST_CALLS = 6  # in one step

Tools = Mapping[str, type[BaseModel]]  # by name; each one's docstring describes it to the model


class _Call(BaseModel):
    name: str
    arguments: dict[str, Any] = {}


class _Calls(BaseModel):
    calls: list[_Call]


async def next_calls(
    chat: Chat, prompt_for: Callable[[int], Prompt], tools: Tools
) -> list[BaseModel]:
    """At least one, with valid arguments. Raises ModelFailed."""
    functions = tuple(
        {"name": name, "description": shape.__doc__, "parameters": _parameters(shape)}
        for name, shape in tools.items()
    )
    listed = "\n".join(f"- {name}: {shape.__doc__}" for name, shape in tools.items())
    protocol = Prompt(prompts.fill("tools", tools=listed), "", functions=functions)

    def with_tools(room: int) -> Prompt:
        prompt = prompt_for(room - protocol.tokens)
        instructions = f"{prompt.instructions}\n\n{protocol.instructions}"
        return replace(prompt, instructions=instructions, functions=functions)

    def read(reply: str, _last: bool) -> list[BaseModel]:
        calls = parse(reply, _Calls).calls[:MOST_CALLS]
        if not calls or any(call.name not in tools for call in calls):
            raise BadReply(f"it must call one of: {', '.join(tools)}")
        try:
            return [tools[call.name].model_validate(call.arguments) for call in calls]
        except ValidationError as error:
            raise BadReply(first_problem(error)) from None

    return await chat.ask(with_tools, read)


def name_of(call: BaseModel, tools: Tools) -> str:
    return next(name for name, shape in tools.items() if isinstance(call, shape))


def _parameters(shape: type[BaseModel]) -> dict[str, Any]:
    """Without references, which some providers refuse."""
    schema = strict_schema(shape)
    defined = schema.pop("$defs", {})
    schema.pop("description", None)

    def inline(node: Any) -> Any:
        if isinstance(node, dict):
            node = defined[node["$ref"].rpartition("/")[2]] if "$ref" in node else node
            return {key: inline(value) for key, value in node.items()}
        return node

    inlined: dict[str, Any] = inline(schema)
    return inlined
