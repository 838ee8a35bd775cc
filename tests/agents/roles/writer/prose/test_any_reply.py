"""Whatever a model offers and whatever the checker says of it, a section keeps its contract."""

import json
import random

import pytest
from msgspec.structs import replace

from factdesk.agents.llm.failures import BadReply
from factdesk.agents.roles.planner.outline_prose import prose_outline
from factdesk.agents.roles.writer.prose.write import write_with
from factdesk.contracts.language import count_words
from factdesk.contracts.review import Verdict
from factdesk.contracts.roles import enforce
from factdesk.contracts.task import Plan
from factdesk.contracts.work import OutlineRequest, WriteRequest
from tests.agents.roles.writer.prose.jobs import MemoryJob
from tests.agents.roles.writer.support import case

BOATS = ["Tern", "Gull", "Skua", "Auk", "Loon", "Swan"]


class Erratic:
    model, room, reply_tokens = "erratic", 9000, 4000

    def __init__(self, chance):
        self.chance = chance

    async def tell(self, _news):
        pass

    async def ask(self, prompt_for, read, schema=None, listen=None):
        shown, pick = json.loads(prompt_for(9000).material), self.chance.choice
        facts = [self._fact(pick(shown["evidence"])) for _ in range(self.chance.randrange(12))]
        if self.chance.random() < 0.1:
            raise BadReply("it was empty")
        actions = ["narrow", "narrow", "remove", "verify", "object"]
        reply = {
            "paragraphs": [
                {"heading": pick(["", "Seats", f["text"]]), "sentences": [f]} for f in facts
            ],
            "sections": [
                {
                    "slot": pick(shown["slots"])["key"],
                    "kind": pick(["prose", "prose", "comparison_table", "time_table"]),
                    "evidence": [entry["id"] for entry in shown["evidence"] if pick([True, False])],
                    "words": pick([0, 5, 50, 5000]),
                }
                for _ in range(self.chance.randrange(6) if "slots" in shown else 0)
            ],
            "skip": [entry["id"] for entry in shown["evidence"] if pick([True, False])],
            "cells": [
                f | {"subject": f["text"].split()[1], "aspect": pick(["2024", "Seats", "Room"])}
                for f in facts
            ],
            "revisions": [
                {
                    "id": fault["id"],
                    "action": pick(actions),
                    "text": pick(shown["evidence"])["text"],
                }
                for fault in shown.get("faults", ())
            ],
        }
        if "sections" in shown:
            reply["paragraphs"].append({"table": reply["cells"], "chart": pick(["", "Seats"])})
            reply = {"sections": [reply]}
        return read(json.dumps(reply), True)

    def _fact(self, entry):
        text = entry["text"]
        kind, text = self.chance.choice(
            [
                ("fact", text),
                ("fact", text.replace("had", "offered")),
                ("fact", text.replace("seats", "seats and more seats, seats upon seats")),
                ("fact", text.replace("2024", "1999")),
                ("judgement", f"The {text.split()[1]} should have more seats."),
            ]
        )
        return {"kind": kind, "text": text, "evidence": [entry["id"]]}


@pytest.mark.parametrize("seed", range(40))
async def test_the_word_limit_holds_and_no_failed_sentence_outlasts_the_last_round(seed):
    chance = random.Random(seed)
    template = chance.choice(["report", "report", "briefing_outline", "speech_draft", "chapter"])
    made = case(
        "How big are the boats?",
        "Which boats sail?",
        max_words=chance.choice([10, 25, 60, 120, 400]),
        mode=chance.choice(["quick", "deep"]),
        template=template,
    )
    for at, boat in enumerate(BOATS):
        made.claim(f"The {boat} had {20 + at} seats in 2024.", chance.choice(["q1", "q2"]))
    plan = Plan(made.plan.sub_questions, research_type=chance.choice(["comparison", "trend"]))
    asked = OutlineRequest(made.task, plan, made.verified, made.sources)
    outlined = await prose_outline(asked, made, Erratic(chance))
    enforce("planner", asked, outlined)

    claims, rounds = {claim.id: claim for claim in made.claims}, [set(), set(), set()]
    for section in outlined.outline.sections:
        cited = tuple(claims[id_] for id_ in section.claim_ids)
        request = WriteRequest(made.task, plan, section, cited, (), made.sources)
        for at, stated in enumerate(rounds):
            result = await write_with(Erratic(chance), request, MemoryJob())
            enforce("writer", request, result)
            facts = [s for s in result.section.sentences if s.kind == "claim"]
            stated.update(s.text for s in facts)
            assert result.section.blocks
            worded = [s for s in facts if s.text != claims[s.claim_ids[0]].text]
            if request.last_round:
                failed = {verdict.sentence_id for verdict in request.verdicts}
                assert {s.id for s in worded} <= {s.id for s in request.previous.sentences} - failed
            doubted = (s for s in worded if chance.random() < 0.3)
            verdicts = tuple(Verdict(s.id, "unknown", "", "", "digest") for s in doubted)
            request = replace(
                request, previous=result.section, verdicts=verdicts, last_round=at == 1
            )
    assert all(sum(map(count_words, stated)) <= made.task.word_budget for stated in rounds)
