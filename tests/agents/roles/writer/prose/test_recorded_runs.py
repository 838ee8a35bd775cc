"""Two whole runs on public documents, with model-written replies and the real roles.

A recording names a line of a source by a digest of its text. So it holds none of that text, and
outlasts a change to the prompts or to their numbering. `pytest -s` prints the figures.
"""

import json
import re
from pathlib import Path

import pytest

from factdesk.contracts.reliance import stopped
from factdesk.contracts.values import text_digest
from tests.agents.roles.writer.prose.runs import researched
from tests.shared_data import DATA, needs_data

REPLIES = Path(__file__).with_name("replies")
MOST_STOPPED = 0.1


def key_of(line):
    return "L" + text_digest(line)[:8]


class Replay:
    whole = True

    def __init__(self, recording):
        self.recording, self.lines = recording, {}

    def __call__(self, call):
        return getattr(self, call.step)(call.material)

    def plan(self, _material):
        return self.recording["plan"]

    def search(self, material):
        parts = (part for document in material["read"] for part in document["parts"])
        shown = {key_of(text): (n, text) for part in parts for n, text in part["lines"].items()}
        self.lines |= {key: text for key, (_, text) in shown.items()}
        passages = [
            {"need": need, "first": shown[first][0], "last": shown[last][0]}
            for need, first, last in self.recording["passages"]
            if first in shown and last in shown
        ]
        return {"calls": [{"name": "answer", "arguments": {"passages": passages}}]}

    def outline(self, material):
        return self._with_ids(self.recording["outline"], material)

    def document(self, material):
        return self._with_ids(self.recording["document"], material)

    def check(self, material):
        """Passes what the recorded reader passed, and so stops whatever is planted."""

        def verdict(item):
            if key_of(item["sentence"]) in self.recording["supported"]:
                words = material["passages"][item["passages"][0]]["text"]
                return {"id": item["id"], "verdict": "supported", "words": words}
            return {"id": item["id"], "verdict": "narrow", "words": item["sentence"]}

        return {"verdicts": [verdict(item) for item in material["sentences"]]}

    def revise(self, _material):
        return {"revisions": []}

    def _with_ids(self, reply, material):
        def id_of(key):
            line = self.lines.get(key[0], "no such line")
            return next((each["id"] for each in material["evidence"] if line in each["text"]), "E0")

        return re.sub(r"\bL[0-9a-f]{8}\b", id_of, json.dumps(reply, ensure_ascii=False))


@needs_data
@pytest.mark.models
@pytest.mark.parametrize(
    ("name", "most_calls", "has"),
    [
        ("hearing", 6, ["# Summary of the hearing", "years 11 and 13 would still be given grades"]),
        (
            "provinces",
            7,
            ["| 城镇新增就业 | 超143万人", "## 工业增速浙江最快，区域创新能力广东居首"],
        ),
    ],
)
async def test_a_capable_models_document_comes_through(name, most_calls, has, tmp_path, engine):
    recording = json.loads((REPLIES / f"{name}.json").read_text(encoding="utf-8"))
    files = {Path(path).name: (DATA / path).read_bytes() for path in recording["files"]}
    settings = {
        "llm_context_tokens": 120_000,
        "llm_roles": {"verifier": "none", "reviewer": "none"},
    }
    question, task = recording["question"], recording["task"]
    done = await researched(
        tmp_path, question, files, None, Replay(recording), engine, settings, **task
    )

    sections = done.content.outputs.draft.sections
    offered, tokens = sum(section.offered for section in sections), done.usage.meters["tokens"].used
    print(f"{name}: {done.usage.calls} calls, {tokens} tokens, {stopped(sections)} of {offered}")
    assert done.report.review_state == "ready_for_human_review"
    assert [words for words in has if words not in done.markdown] == []
    assert not any(section.setback for section in sections)
    assert stopped(sections) < MOST_STOPPED * offered
    assert done.usage.calls <= most_calls and tokens < 150_000
