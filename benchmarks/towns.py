"""Made-up towns with three short documents each, and a stand-in model that writes about them.

A town's name is in every prompt about it, so what the model served can be counted by run.
"""

import asyncio
import json
import random
import re
from collections import Counter
from dataclasses import dataclass

from tests.agents.roles.writer.prose.endpoint import Reply

SYLLABLES = ("al", "bre", "cor", "dun", "el", "fen", "gar", "hol", "is", "kel", "lor", "mar")
NAME = re.compile(r"[A-Z][a-z]+wick")
CHARACTERS_A_TOKEN = 4


@dataclass(frozen=True)
class Town:
    number: int

    @property
    def name(self) -> str:
        base = len(SYLLABLES)
        digits = (self.number // base**place % base for place in range(4))
        return "".join(SYLLABLES[digit] for digit in digits).capitalize() + "wick"

    @property
    def question(self) -> str:
        return f"When did the {self.name} Bridge open? How long is the {self.name} Tunnel?"

    def files(self, edition: int = 0) -> dict[str, bytes]:
        """Every edition gives other figures."""
        name, draw = self.name, random.Random(self.number)
        year, length = draw.randrange(1850, 1990) + edition, draw.randrange(300, 900) + edition
        texts = {
            "bridge.md": f"# {name} Bridge\n\nThe {name} Bridge opened to traffic in {year}. "
            f"Its {draw.randrange(3, 9)} arches are built of granite.",
            "tunnel.md": f"# {name} Tunnel\n\nThe {name} Tunnel is {length} metres long. "
            "Cyclists have a lane of their own.",
            "market.md": f"# {name} Market\n\nThe market is held on Saturdays. "
            f"It has {draw.randrange(20, 90)} stalls.",
        }
        return {file: f"{text}\n".encode() for file, text in texts.items()}


class Scribe:
    """Answers a `stand_in` endpoint: splits the question, and copies the evidence that it gets."""

    def __init__(self, seconds: float = 0) -> None:
        self.seconds = seconds
        self.tokens: Counter[str] = Counter()  # by town

    async def __call__(self, call) -> Reply:
        await asyncio.sleep(self.seconds)
        text = json.dumps(answer(call), ensure_ascii=False)
        usage = counted(call.body["messages"], text)
        if town := NAME.search(call.user):
            self.tokens[town[0]] += sum(usage.values())
        return Reply(text, usage=usage)


def answer(call) -> dict:
    if call.step == "plan":
        parts = re.findall(r"[^?\s][^?]*\?", call.material["question"])
        return {"research_type": "concept", "sub_questions": [{"text": text} for text in parts]}
    if call.step == "search":
        asked = set(re.findall("Bridge|Tunnel", str(call.material["needs"])))
        parts = (part for document in call.material["read"] for part in document["parts"])
        lines = (line for part in parts for line in part["lines"].items())
        passages = [{"first": number} for number, text in lines if asked & set(text.split())]
        return {"calls": [{"name": "answer", "arguments": {"passages": passages}}]}
    if call.step not in ("outline", "section"):
        return {}
    texts = {entry["id"]: entry["text"] for entry in call.material["evidence"]}
    if call.step == "outline":
        return {"sections": [{"slot": "answer", "evidence": list(texts), "words": 100}]}
    copies = [{"text": text, "evidence": [id_]} for id_, text in texts.items()]
    return {"paragraphs": [{"sentences": copies}]}


def counted(messages: list[dict], reply: str) -> dict[str, int]:
    prompt = sum(len(str(message["content"])) for message in messages)
    return {
        "prompt_tokens": prompt // CHARACTERS_A_TOKEN,
        "completion_tokens": len(reply) // CHARACTERS_A_TOKEN,
    }
