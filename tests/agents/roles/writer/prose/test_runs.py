"""Whole runs with a scripted model. The checker's model is scripted too; its rules are real."""

import io
import json
import re
import zipfile

import numpy as np
import pytest
from msgspec.structs import replace

from factdesk.agents.roles.writer.prose import document
from factdesk.contracts.decisions import Decision
from factdesk.contracts.draft import Sentence
from factdesk.contracts.gate import rule
from factdesk.gateway.exports.formats import export
from factdesk.gateway.exports.verification import verify_bundle
from tests.agents.roles.writer.prose.endpoint import KEY, Refusal, Reply
from tests.agents.roles.writer.prose.runs import Disputed, Outcome, researched, running

CARRIED = "Neverport ferries carried 2.4 million passengers in 2024, up from 2.1 million in 2023."
FOG = "Fog caused most of the 112 cancellations in 2024."
ROOM = "The Kittiwake has room for 240 passengers and 30 bicycles."
COST, OTHER_COST = (f"The Kittiwake cost ${n} million to build." for n in ("15.2", "18.4"))
FILES = {
    "annual.md": f"# Annual Report 2024\n\n{CARRIED}\n\n{FOG}\n\n{ROOM}\n\n{COST}",
    "audit.md": f"# Harbour Audit 2025\n\n{OTHER_COST}",
}
QUESTION = "How have the Neverport ferries done?"

GOOD_ANSWER = "In 2024, 2.4 million passengers travelled on Neverport ferries."
GOOD_FINDING = "Most of the 112 cancellations in 2024 came about through fog."
GOOD_ADVICE = "If fog is frequent, the company should allow for cancellations."
DOUBTED = "shamefully"  # the scripted checker believes whatever lacks this word


class Sceptic:
    def __init__(self):
        self.read = []

    def name_of(self, use):
        return use

    async def infer(self, use, pairs):
        self.read += [claim for _, claim in pairs]
        rows = [(0.001, 0.99, 0.009) if DOUBTED in c else (0.998, 0.001, 0.001) for _, c in pairs]
        return np.array(rows, np.float32)


def say(text, about, kind="fact", **more):
    """A sentence that cites the passage with the words `about`."""
    return {"kind": kind, "text": text, "evidence": about} | more


def cell(subject, aspect, text, about="carried"):
    return {"subject": subject, "aspect": aspect, "text": text, "evidence": about}


SLOTS = {"Short answer": "answer", "Indicators": "findings"}


class Model:
    """Outlines the sections that it has a script for, and writes each from that."""

    def __init__(self, sections=None, revise=None, parts=(QUESTION,), **outline):
        self.sections, self.parts, self.outline = sections or {}, parts, outline
        self.revise = revise or {"action": "remove"}

    def __call__(self, call):
        if call.step == "plain":
            return self.sections.get("plain", "No.")
        material = call.material
        if call.step == "plan":
            return {"research_type": "concept", "sub_questions": [{"text": p} for p in self.parts]}
        if call.step == "revise":
            return {"revisions": [{"id": f["id"]} | self.revise for f in material["faults"]]}

        def ids(about):
            return [e["id"] for e in material["evidence"] if about in e["text"]]

        if call.step == "outline":
            planned = (self._planned(title, ids) for title in self.sections if title != "plain")
            return {"sections": list(planned)} | self.outline
        script = self.sections.get(material["section"], [])
        if not isinstance(script, list):
            return script(ids) if callable(script) else script
        cited = [each | {"evidence": ids(each["evidence"]) or "E99"} for each in script]
        return {"cells": cited} if call.step == "table" else {"paragraphs": [{"sentences": cited}]}

    def _planned(self, title, ids):
        own = {"Short answer": ids("carried"), "Other key findings": ids("Fog") + ids("room")}
        return {
            "slot": SLOTS.get(title, "findings"),
            "topic": title,
            "kind": "time_table" if title == "Indicators" else "prose",
            "evidence": own.get(title, ids("")),
            "words": 100,
        }


def faithful(findings=(), **options):
    sections = {
        "Short answer": [say(GOOD_ANSWER, "carried")],
        "Other key findings": [say(GOOD_FINDING, "Fog"), *findings],
    }
    return Model(sections | options.pop("sections", {}), **options)


@pytest.fixture
def run(tmp_path):
    async def go(respond, passages=None, engine=None, **options):
        passages = {"q1": [CARRIED, FOG, ROOM]} if passages is None else passages
        engine = engine or Sceptic()
        return await researched(tmp_path, QUESTION, FILES, passages, respond, engine, **options)

    return go


async def test_prose_is_attributed_streamed_checked_and_paid_for(run):
    done = await run(faithful(), guidance="Stress reliability.")
    assert done.report.review_state == "ready_for_human_review"
    assert done.texts("answer") == [GOOD_ANSWER]
    assert done.texts("findings") == [GOOD_FINDING]  # what it left out stays out
    assert "According to “Annual Report 2024”, in 2024, 2.4 million" in done.markdown
    assert any("worded by the language model stand-in" in line for line in done.report.limitations)
    assert all("Stress reliability." in call.user for call in done.server.calls)

    told = [(e.type, json.loads(e.data)) for e in done.events if '"section_id":"answer"' in e.data]
    assert [(kind, data.get("attempt")) for kind, data in told] == [
        ("section_delta", 1),
        ("section_delta", 2),
        ("section_checked", None),
    ]
    assert told[0][1]["text"] == GOOD_ANSWER + "\n"
    assert [call.role for call in done.usage.model_calls] == ["planner", "planner", "writer"]
    spent = done.usage.prompt_tokens + done.usage.completion_tokens
    assert done.usage.meters["tokens"].used == spent > 0


async def test_none_is_quote_mode_and_calls_nothing(run):
    done = await run(faithful(), model="none")
    assert (done.server.calls, done.texts("answer")) == ([], [CARRIED])
    assert "language model" not in done.markdown


@pytest.mark.parametrize(
    ("revise", "action", "ends_as"),
    [
        (
            {"action": "narrow", "text": "Space for 30 bicycles exists on the Kittiwake."},
            "narrowed",
            None,
        ),
        ({"action": "narrow", "text": f"The Kittiwake {DOUBTED} has room."}, "narrowed", ROOM),
        ({"action": "narrow", "text": "The Kittiwake has room for 500 cars."}, "quoted", ROOM),
        ({"action": "object", "text": "It is fair comment."}, "quoted", ROOM),
        ({"action": "verify"}, "quoted", ROOM),
        ({"action": "sing"}, "quoted", ROOM),
    ],
)
async def test_a_sentence_that_fails_is_narrowed_or_gives_way_to_the_source(
    run, revise, action, ends_as
):
    bad = f"The Kittiwake {DOUBTED} offers room for just 30 bicycles."
    more = [say("Cancellations numbered 112 in 2024.", "Fog"), say(GOOD_ADVICE, "Fog", "judgement")]
    engine = Sceptic()
    done = await run(faithful([*more, say(bad, "room")], revise=revise), engine=engine)
    assert done.report.review_state == "ready_for_human_review"
    assert done.texts("findings")[-1] == (ends_as or revise["text"])
    assert DOUBTED not in done.markdown
    change = done.section("findings").changes[0]
    assert (change.before, change.action, change.cause) == (bad, action, "check")
    assert change.objection == (revise["text"] if revise["action"] == "object" else "")
    assert ("TODO(verify)" in done.markdown) == (revise["action"] == "verify")
    assert engine.read.count(GOOD_FINDING) == engine.read.count(GOOD_ANSWER) <= 2  # one round


async def test_with_one_round_of_rework_nothing_new_is_risked(run):
    model = faithful([say(f"The Kittiwake {DOUBTED} offers room for bicycles.", "room")])
    done = await run(model, settings={"rework_rounds": 1})
    assert done.report.review_state == "ready_for_human_review"
    assert "revise" not in [call.step for call in done.server.calls]


LIES = [
    say("Neverport ferries carried 9.9 million passengers in 2024.", "carried"),
    say("Neverport ferries carried 2.4 million passengers in 2023.", "carried"),
    say("The ferries carried passengers, see https://made.up/proof.", "carried"),
    say("The harbour master was arrested.", "no such passage"),
    say("Fog caused the cancellations ordered by Ruritania.", "Fog"),
    say("Because the company is bankrupt, passengers should stay away.", "Fog", "judgement"),
    say("The company is bankrupt.", "Fog", "judgement"),
]


async def test_a_model_that_lies_in_every_reply_yields_the_quoted_report(run, tmp_path):
    cells = [cell("Passengers", "2024", "9.9 million"), cell("Passengers", "2023", "2.4 million")]
    parts = ["Why did the Neverport ferries sink in 1999?", "The company is bankrupt."]
    sections = {"Short answer": LIES, "Indicators": cells, "The company is bankrupt": LIES}
    sections["Key findings"] = LIES
    done = await run(Model(sections, parts=parts))
    assert done.report.review_state == "ready_for_human_review"
    assert [s.text for s in done.report.sentences() if s.kind != "frame"] == [CARRIED, FOG, ROOM]
    shown = done.markdown + export("json", done.dossier).decode()
    assert not [w for w in ("9.9", "made.up", "arrested", "bankrupt", "sink") if w in shown]
    assert "made.up" not in "".join(event.data for event in done.events)
    assert "split by rules" in shown and "too many of its sentences failed" in shown


async def test_false_alarms_cost_their_own_sentences_alone(run):
    caught = [
        say(f"Fog {DOUBTED} brought about {n} cancellations.", "Fog") for n in ("the", "some")
    ]
    done = await run(faithful([*caught, say(f"The Kittiwake {DOUBTED} has bicycles.", "room")]))
    assert done.report.review_state == "ready_for_human_review"
    assert (done.texts("answer"), done.texts("findings")) == ([GOOD_ANSWER], [GOOD_FINDING])


async def test_a_sentence_goes_with_the_one_that_it_points_to(run):
    caught = say(f"The Kittiwake {DOUBTED} has bicycles.", "room")
    done = await run(faithful([caught, say("It can take 240 passengers.", "room")]))
    assert done.texts("findings") == [GOOD_FINDING]
    done = await run(faithful([caught, say(ROOMY, "room")]))
    assert done.texts("findings") == [GOOD_FINDING, ROOMY]


async def test_words_in_bold_are_shown_so_and_are_no_part_of_the_text(run):
    done = await run(faithful([say("**The Kittiwake** can take 240 passengers.", "room")]))
    assert done.texts("findings") == [GOOD_FINDING, ROOMY]
    assert "**The Kittiwake** can take 240 passengers." in done.markdown


async def test_a_section_whose_only_fact_fails_is_quoted_whole(run):
    lie = say(f"Fog {DOUBTED} brought about the cancellations.", "Fog")
    done = await run(faithful(sections={"Other key findings": [lie]}))
    assert (done.texts("answer"), done.texts("findings")) == ([GOOD_ANSWER], [FOG, ROOM])


async def test_a_model_caught_in_most_of_its_figures_keeps_nothing(run):
    caught = [
        say(f"Fog {DOUBTED} {v} 112 cancellations.", "Fog") for v in ("led to", "made", "cost")
    ]
    sections = {
        "Short answer": [say("Neverport ferries carried unwilling passengers.", "carried")],
        "Other key findings": [*caught, say("The Kittiwake has no room for bicycles.", "room")],
        "Advice": [say("Passengers should avoid the ferries.", "Fog", "judgement")],
    }
    done = await run(Model(sections))
    assert done.report.review_state == "ready_for_human_review"
    assert [s.text for s in done.report.sentences() if s.kind != "frame"] == [CARRIED, FOG, ROOM]
    closed = [f for f in done.content.findings if f.check == "unreliable_model"]
    assert {(f.closed, f.owner, f.scope) for f in closed} == {(True, "writer", "section")}
    assert all(f.closes_on and f.closed_on for f in closed)


def paragraphs(*each, **more):
    """Each is a heading, a sentence and the words of its passage."""
    return lambda ids: (
        more
        | {
            "paragraphs": [
                {"heading": heading, "sentences": [say(text, ids(about))]}
                for heading, text, about in each
            ]
        }
    )


ROOMY = "The Kittiwake can take 240 passengers."


@pytest.mark.parametrize("doubt", ["", f" {DOUBTED}"])
async def test_a_heading_that_states_a_point_is_checked_and_shown_once(run, doubt):
    point, sub = f"Fog{doubt} caused most cancellations", f"The Kittiwake{doubt} has room"
    written = paragraphs(("Fog", GOOD_FINDING, "Fog"), (sub, ROOMY, "room"), heading=point)
    done = await run(faithful(sections={"Other key findings": written}))
    assert done.report.review_state == "ready_for_human_review"
    section = done.report.sections[1]
    headings = [section.title, *(block.title for block in section.blocks)]
    assert headings == (["Other key findings", "", ""] if doubt else [point, "Fog", sub])
    assert done.texts("findings") == [GOOD_FINDING, ROOMY]
    assert done.markdown.count(point) == (not doubt)


async def test_what_the_model_skips_is_never_printed_as_the_answer(run):
    skips = {name: lambda ids: {"paragraphs": [], "skip": ids("")} for name in faithful().sections}
    for model in (Model(skips), Model(unanswered=["q1"])):
        done = await run(model)
        assert not [s for s in done.report.sentences() if s.kind == "claim"]
        assert "judged that none answers this" in done.markdown and CARRIED not in done.markdown
        assert [item.kind for item in done.report.open_items] == ["no_claims"]


MOORED = "The Kittiwake is moored at Gull Pier."


async def test_a_lone_source_is_named_once_a_paragraph_even_if_its_first_sentence_goes(tmp_path):
    first = say(f"Fog {DOUBTED} brought about cancellations.", "Fog")
    findings = [first, say(GOOD_FINDING, "Fog"), say(ROOMY, "room")]
    mixed = [say(GOOD_ANSWER, "carried"), say("The Kittiwake moors at Gull Pier.", "moored")]
    model = faithful(sections={"Other key findings": findings, "Overview": mixed})
    files, passages = FILES | {"pier.md": MOORED}, {"q1": [CARRIED, FOG, ROOM, MOORED]}
    done = await researched(tmp_path, QUESTION, files, passages, model, Sceptic())
    sections = done.content.outputs.draft.sections
    named = [[bool(sentence.attribution) for sentence in each.sentences] for each in sections]
    assert named == [[True], [True, False], [False, False]]


async def test_the_only_source_of_a_document_is_named_once(run):
    done = await run(faithful([say(ROOMY, "room")]))
    assert done.markdown.count("According to") == 1


async def test_the_only_source_goes_unnamed_if_it_has_only_a_files_name(tmp_path):
    files = {"notes-2.txt": " ".join([CARRIED, FOG, ROOM])}
    done = await researched(
        tmp_path, QUESTION, files, {"q1": [CARRIED, FOG]}, faithful(), Sceptic()
    )
    assert GOOD_ANSWER in done.markdown and "According to" not in done.markdown


async def test_a_shorter_outline_is_kept_to(run):
    model = faithful([say(ROOMY, "room"), say("Cancellations numbered 112 in 2024.", "Fog")])
    planned = model._planned
    model._planned = lambda title, ids: planned(title, ids) | {"words": 20}
    done = await run(model, guidance="Shorter.")
    assert done.texts("findings") == [GOOD_FINDING, ROOMY]


async def test_a_speech_runs_from_its_greeting_to_its_thanks(run):
    slots = ("opening", "assessment", "risks", "next", "closing")

    def speaker(call):
        if call.step == "outline":
            own = [
                {"slot": s, "evidence": ["E1"] * (s == "assessment"), "words": 40} for s in slots
            ]
            return {"sections": own}
        if call.step != "section":
            return faithful()(call)
        is_answer = call.material.get("section") == "Overall assessment"
        said = (
            say(GOOD_ANSWER, "E1")
            if is_answer
            else say("We should carry more passengers.", "E1", "judgement")
        )
        lie = say("The harbour master was arrested.", [], "link")
        runs_on = say("The main points are as follows, and the ferry sank.", [], "link")
        return {"paragraphs": [{"sentences": [lie, runs_on, said]}]}

    done = await run(speaker, {"q1": [CARRIED, FOG]}, template="speech_draft")
    spoken = (part for part in done.report.sections if part.id != "open-points")
    texts = [s.text for part in spoken for s in part.sentences]
    assert (texts[0], texts[-1]) == ("Colleagues,", "Thank you.")
    assert not [w for w in ("For the author", "## Opening", "arrested") if w in done.markdown]
    assert "The main points are as follows." in texts and "sank" not in done.markdown


def trend(*cells):
    growth = {"operation": "growth", "figures": ["2.4 million", "2.1 million"]}
    sections = {
        "Short answer": [say(CARRIED, "carried", calculate=growth)],
        "Indicators": [
            cell("Passengers on ferries", "2024", "2.4 million"),
            cell("Passengers on ferries", "2023", "2.1 million"),
            cell("Cancellations", "2024", "112", "Fog"),
            *cells,
        ],
        "Outlook": [say(GOOD_ADVICE, "Fog", "judgement")],
    }
    return faithful(sections=sections)


async def test_a_trend_has_a_table_a_chart_a_derived_figure_and_an_outlook(run, tmp_path):
    done = await run(trend(cell(f"Cancellations {DOUBTED} hidden", "2024", "112", "Fog")))
    assert done.report.review_state == "ready_for_human_review"
    assert [s.id for s in done.report.sections][:3] == ["answer", "findings", "indicators"]
    bare = re.sub(r"\[\d+\]", "", done.markdown)
    assert "|  | 2023 | 2024 |\n| --- | --- | --- |\n| Passengers on ferries | 2.1 m" in bare
    assert "| Cancellations | — | 112 |" in bare and DOUBTED not in done.markdown
    (chart,) = [b for b in done.report.sections[2].blocks if b.kind == "chart"]
    assert [(p.label, p.value) for p in chart.points] == [("2023", 2.1e6), ("2024", 2.4e6)]

    derived = next(s for s in done.report.sentences() if s.derived)
    assert derived.text.endswith("2.1 million in 2023 to 2.4 million in 2024 is a rise of 14.3%.")
    assert (derived.verdict, derived.citations[0].quote) == ("supported", CARRIED)
    assert [c for step in done.content.execution for c in step.calculations] == [derived.text]

    (judgement,) = done.report.sections[3].sentences
    stated = {s.id: s.text for s in done.report.sentences() if s.kind == "claim"}
    assert judgement.kind == "judgement" and "112" in stated[judgement.rests_on[0]]
    assert f"{GOOD_ADVICE}‡[2]" in done.markdown.replace("[1]", "[2]")

    with zipfile.ZipFile(io.BytesIO(export("docx", done.dossier))) as word:
        assert "2400000" in word.read("word/charts/chart1.xml").decode()
    (tmp_path / "bundle.zip").write_bytes(export("bundle", done.dossier))
    assert not verify_bundle(tmp_path / "bundle.zip").problems


async def test_a_section_can_be_written_again_though_others_cite_its_passages(tmp_path):
    model, passages = trend(), {"q1": [CARRIED, FOG, ROOM]}
    async with running(tmp_path, QUESTION, FILES, passages, model, Sceptic()) as first:
        desk = first.desk
        model.sections["Indicators"].pop()
        await desk.desk.reruns.section(desk.user, first.record.id, "indicators")
        await desk.drain()
        second = await Outcome().load(desk, first.server, first.record)
    assert second.report.review_state == "ready_for_human_review"
    assert second.texts("indicators") == first.texts("indicators")[:2]
    assert second.section("answer") == first.section("answer")


async def test_a_chart_never_shows_a_figure_that_failed(run):
    model = trend()
    model.sections["Indicators"][1]["text"] = f"2.1 million, {DOUBTED}"
    done = await run(model, settings={"rework_rounds": 0})
    assert done.report.review_state == "needs_human_decision"
    assert [block.kind for block in done.report.sections[2].blocks] == ["table"]


@pytest.mark.parametrize("limit", [30, 110])
async def test_prose_tables_and_sides_together_keep_within_max_words(run, limit):
    model = trend()
    model.sections["Other key findings"] = [
        say(f"Fog was behind most cancellations in 2024{', most of them' * n}.", "Fog")
        for n in range(6)
    ]
    passages = {"q1": [CARRIED, FOG, Disputed((COST, OTHER_COST)), ROOM]}
    done = await run(model, passages, max_words=limit)
    assert 0 < done.words <= limit
    assert {item.kind for item in done.report.open_items} <= {"conflict"}


async def test_the_model_cannot_take_a_side_or_fill_a_gap(run):
    parts = ("What did the Neverport ferries carry?", "How are the Neverport ferries crewed?")
    answer = [
        say(GOOD_ANSWER, "carried"),
        say("Ferries carried 2.1 million passengers in 2023.", "carried"),
        say(COST, "room"),
    ]
    model = faithful(sections={"Short answer": answer}, parts=parts)
    done = await run(model, {"q1": [CARRIED, FOG, Disputed((COST, OTHER_COST)), ROOM]})
    assert not any("15.2" in call.user for call in done.server.calls)
    assert COST not in done.texts("answer")
    assert [side.text for side in done.report.conflicts[0].sides] == [COST, OTHER_COST]
    assert f"{parts[1][:-1]}: Gap: no answer" in done.markdown


async def test_a_judgement_on_what_the_report_does_not_state_is_removed(run):
    done = await run(faithful([say("Cyclists should book early.", "room", "judgement")]))
    assert done.report.review_state == "ready_for_human_review"
    assert "Cyclists" not in done.markdown
    (finding,) = [f for f in done.content.findings if f.check == "unfounded_judgement"]
    assert (finding.closed, finding.closed_on) == (True, "The sentence is gone.")


async def test_a_model_that_cannot_write_json_is_asked_for_prose_which_is_checked(run):
    sections = {"Short answer": "Gladly!", "plain": f"{GOOD_ANSWER} They all drowned."}
    done = await run(faithful(sections=sections))
    assert done.texts("answer") == [GOOD_ANSWER]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Refusal(503), "its server was busy or failing"),
        (Reply('{"paragraphs": [', finish="length"), "its replies were cut off"),
        ("I would rather not.", "its replies could not be used"),
        (Refusal(400, "exceed_context_size_error"), "its context window is too small"),
    ],
)
async def test_a_document_that_the_model_fails_is_quoted_and_the_report_says_so(run, reply, cause):
    done = await run(faithful(sections={"Short answer": reply}))
    assert (done.texts("answer"), done.texts("findings")[0]) == ([CARRIED], FOG)
    assert any("“Short answer”" in line and cause in line for line in done.report.limitations)
    assert any("falls back to quote mode" in event.data for event in done.events)


async def test_a_spent_budget_leaves_quotes(run):
    done = await run(faithful(), max_tokens=1000)
    assert done.usage.meters["tokens"].used <= 1000
    assert done.texts("answer") == [CARRIED] and "token budget was spent" in done.markdown


async def test_a_wrong_key_fails_the_run_with_one_call(run):
    done = await run(lambda _: Refusal(401, f"Incorrect API key provided: {KEY}"))
    assert (done.record.status, len(done.server.calls)) == ("failed", 1)
    assert "Incorrect API key provided" in done.record.last_error
    assert KEY not in done.record.last_error + "".join(event.data for event in done.events)


async def test_a_section_that_the_reply_lacks_is_quoted_alone(run):
    done = await run(faithful(sections={"Short answer": []}))
    assert (done.texts("answer"), done.texts("findings")) == ([CARRIED], [GOOD_FINDING])


@pytest.mark.parametrize(("tokens", "calls"), [(3, 1), (18, 2)])
async def test_a_document_takes_one_call_if_one_reply_holds_it(run, monkeypatch, tokens, calls):
    monkeypatch.setattr(document, "TOKENS_FOR_A_WORD", tokens)
    done = await run(trend())
    assert [call.step for call in done.server.calls].count("document") == calls
    assert not any(section.setback for section in done.content.outputs.draft.sections)


async def test_sources_that_yield_nothing_leave_the_model_unasked(run):
    done = await run(faithful(), {})
    assert [call.step for call in done.server.calls] == ["plan"]
    assert "states nothing" in done.markdown


async def test_with_no_source_the_answer_is_headed_unsourced_and_nobody_can_pass_it(tmp_path):
    answer = "<think>Hm.</think>They did well, see https://made.up/x.\n\nOr not. One word too many."
    done = await researched(tmp_path, QUESTION, {}, {}, lambda _: answer, Sceptic(), max_words=8)
    assert "## Unsourced answer (not checked)" in done.markdown
    assert "Or not.\n" in done.markdown and "made.up" not in done.markdown
    assert {s.kind for s in done.report.sentences()} == {"frame"}
    assert "from the memory of the language model stand-in" in done.report.limitations[0]
    assert [item.kind for item in done.report.open_items] == ["no_claims"]

    # Not even with a claim added beside it, and every item overridden.
    draft = done.content.outputs.draft
    section = replace(draft.sections[0], sentences=(Sentence("c", "claim", "Added.", ("k",)),))
    outputs = replace(done.content.outputs, draft=replace(draft, sections=(section,)))
    package = replace(done.dossier.package, content=replace(done.content, outputs=outputs))
    keys = [item.key for item in rule(package).open_items]
    decided = [Decision(k, "override", "ed", "", package.digest, "fine", k) for k in keys]
    decided.append(Decision("d", "accept", "ed", "", package.digest, "fine"))
    assert rule(package, decided).state == "needs_evidence"
