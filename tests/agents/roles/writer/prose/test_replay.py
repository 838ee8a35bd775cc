"""Replays a capable model's replies through the real checker. `pytest -s` prints the figures."""

import json
import re
from pathlib import Path

import pytest

from factdesk.contracts.reliance import stopped
from tests.agents.roles.writer.prose.runs import files_of, researched

REPLIES = Path(__file__).with_name("replies")
MOST_STOPPED = 0.15


def outline_of(recording, slots):
    """One section for each that was recorded, with the passages that it cites."""
    keys = {slot["title"]: slot["key"] for slot in slots}
    return {
        "sections": [
            {
                "slot": keys.get(title, ""),
                "point": title,
                "kind": "comparison_table" if "cells" in reply else "prose",
                "evidence": sorted(set(re.findall(r"\bE\d+\b", json.dumps(reply)))),
                "words": 280,
            }
            for title, reply in recording["sections"].items()
        ]
    }


def replaying(recording):
    """Evidence is numbered afresh in each prompt, so the recording's ids are translated."""

    def respond(call):
        if call.step == "plan":
            return recording["plan"]
        if call.step == "revise":
            known = recording.get("revisions", {})
            answers = ((f["id"], known.get(f["sentence"])) for f in call.material["faults"])
            narrowed = [{"id": id_, "action": "narrow", "text": t} for id_, t in answers if t]
            return {"revisions": narrowed}
        ids = {entry["text"]: entry["id"] for entry in call.material["evidence"]}
        if call.step == "outline":
            reply = json.dumps(outline_of(recording, call.material["slots"]), ensure_ascii=False)
        else:
            reply = json.dumps(recording["sections"][call.material["point"]], ensure_ascii=False)
        return re.sub(r"\bE\d+\b", lambda id_: ids.get(recording["evidence"][id_[0]], "E0"), reply)

    return respond


async def replayed(name, home, engine):
    recording = json.loads((REPLIES / f"{name}.json").read_text(encoding="utf-8"))
    question, passages, task = (recording[key] for key in ("question", "passages", "task"))
    respond = replaying(recording)
    return await researched(home, question, files_of(name), passages, respond, engine, **task)


@pytest.mark.models
@pytest.mark.parametrize(("name", "has"), [("buses", "| Range | 290"), ("eldercare", "增长40.0%")])
async def test_good_paraphrase_gets_through_and_leaves_the_editor_nothing(
    name, has, tmp_path, engine
):
    done = await replayed(name, tmp_path, engine)
    sections = done.content.outputs.draft.sections
    offered = sum(section.offered for section in sections)
    print(f"{name}: {stopped(sections)} of {offered} sentences stopped")
    assert done.report.review_state == "ready_for_human_review"
    assert not any(section.setback for section in sections) and has in done.markdown
    assert stopped(sections) / offered < MOST_STOPPED
    assert all(s.rests_on for s in done.report.sentences() if s.kind == "judgement")
