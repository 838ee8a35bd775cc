"""The invariants of a run, on the real store, with messages delivered by hand."""

import asyncio
import random
from collections import Counter

import pytest
from msgspec.structs import replace

from factdesk.agents.roles.supervisor.replay import MAX_SEARCHES
from factdesk.agents.runtime import transitions
from factdesk.contracts import work
from factdesk.contracts.errors import SetupNeeded, WrongState
from factdesk.contracts.review import Finding
from factdesk.gateway.services.decisions import Resolve
from tests.agents.runtime.scripted import FILES, finished, planned, scripted_bench, started, stated

NEW_BRIDGE = {"bridge.md": "The bridge is made of steel."}


@pytest.fixture
async def desk(tmp_path, monkeypatch):
    monkeypatch.setattr(transitions, "FIRST_BACKOFF_SECONDS", 0.01)
    async with scripted_bench(tmp_path) as opened:
        yield opened


async def steps(desk, record, step):
    return [(s.subject, s.status) for s in await desk.history(record) if s.step == step]


async def take(desk, message):
    return await desk.transitions.take(message.run_id, message.work_id)


async def test_a_run_passes_through_every_role_and_leaves_its_trail(desk):
    record = await finished(desk)
    assert (record.status, record.review_state) == ("completed", "ready_for_human_review")
    assert await stated(desk, record) == list(FILES.values())
    roles = {step.role for step in (await desk.package(record)).content.execution}
    assert roles == {
        *("planner", "searcher", "verifier", "writer", "reviewer", "fact_checker", "supervisor")
    }
    events = await desk.events(record)
    assert [event.id for event in events] == list(range(1, len(events) + 1))
    assert [event.type for event in events].index("done") == len(events) - 1


@pytest.mark.parametrize("seed", range(3))
async def test_repeated_and_reordered_messages_double_nothing(desk, seed):
    expected = Counter(event.type for event in await desk.events(await finished(desk)))
    record, seen, dice = await started(desk), [], random.Random(seed)
    while due := await desk.due():
        seen += due
        messages = due * 2 + dice.sample(seen, min(len(seen), 3))
        dice.shuffle(messages)
        await asyncio.gather(*map(desk.deliver, messages))
    assert {step.attempts for step in await desk.history(record)} == {1}
    assert Counter(event.type for event in await desk.events(record)) == expected


async def test_a_queued_item_is_dropped_when_its_source_changes(desk):
    record = await started(desk)
    await desk.drain(until="verifier")
    await desk.upload(record.task.library_ids[0], NEW_BRIDGE)
    await desk.drain()
    assert await steps(desk, record, "verify") == [("", "stale_input"), ("", "done")]
    # Only the part that rested on the changed source was searched again.
    assert Counter(part for part, _ in await steps(desk, record, "search")) == {"q1": 2, "q2": 1}
    assert await stated(desk, record) == [NEW_BRIDGE["bridge.md"], FILES["tunnel.md"]]
    assert (await desk.record(record.id)).review_state == "ready_for_human_review"


async def test_a_finished_result_on_a_changed_source_is_kept_and_never_merged(desk):
    record = await started(desk)
    items = [await take(desk, message) for message in await desk.drain(until="searcher")]
    results = [await desk.handlers["searcher"](item.request, None) for item in items]
    await desk.upload(record.task.library_ids[0], NEW_BRIDGE)
    for item, result in zip(items, results, strict=True):
        await desk.transitions.succeed(item, result, 0)
    await desk.drain()
    [stale] = [step for step in await desk.history(record) if step.status == "stale_input"]
    assert stale.result.candidates[0].text == FILES["bridge.md"]
    assert await stated(desk, record) == [NEW_BRIDGE["bridge.md"], FILES["tunnel.md"]]


async def test_a_source_that_changes_just_before_the_gate_gives_a_new_version(desk):
    record = await started(desk)
    await desk.drain(until="gate")
    await desk.upload(record.task.library_ids[0], NEW_BRIDGE)
    await desk.drain()
    package = await desk.package(record)
    first = (await desk.desk.reports.dossier(desk.user, record.id, 1)).package
    assert (package.version, package.parent) == (2, first.digest)
    assert NEW_BRIDGE["bridge.md"] in await stated(desk, record)


async def test_a_source_that_never_stops_changing_cannot_hold_a_run(desk):
    record = await started(desk)
    for version in range(MAX_SEARCHES):
        await desk.drain(until="verifier")
        await desk.upload(record.task.library_ids[0], {"bridge.md": f"Draft {version}."})
        await desk.deliver(*await desk.due())
    await desk.drain()
    assert await stated(desk, record) == [FILES["tunnel.md"]]
    assert any("kept changing" in line for line in (await desk.report(record)).limitations)


async def test_a_new_version_makes_a_signed_record_stale_at_once(desk):
    record = await finished(desk)
    digest = (await desk.package(record)).digest
    await desk.desk.decisions.decide(desk.user, record.id, Resolve("accept", digest))
    await desk.upload(record.task.library_ids[0], FILES | {"other.md": "Unrelated."})
    assert (await desk.record(record.id)).review_state == "ready_for_integration"
    await desk.upload(record.task.library_ids[0], NEW_BRIDGE)
    assert (await desk.record(record.id)).review_state == "stale_input"
    assert [item.kind for item in (await desk.report(record)).open_items] == ["source_changed"]


def objecting(kind, rounds):
    """A Reviewer with one objection, which it closes after so many rounds."""
    calls = []

    async def review(request, job):
        calls.append(request)
        section = request.draft.sections[0]
        finding = Finding("f1", "style", kind, "must_fix", "No.", "Mend.", section.id, "", "q1")
        return work.Reviewed((replace(finding, closed=len(calls) > rounds),))

    return review


@pytest.mark.parametrize(
    ("kind", "step", "times"),
    [("evidence", "search", 3), ("structure", "outline", 2), ("wording", "write", 2)],
)
async def test_a_finding_goes_to_its_owner(desk, kind, step, times):
    desk.handlers["reviewer"] = objecting(kind, rounds=1)
    record = await finished(desk)
    assert len(await steps(desk, record, step)) == times
    package = await desk.package(record)
    assert [finding.closed for finding in package.content.findings] == [True]
    assert (package.version, record.review_state) == (2, "ready_for_human_review")


async def test_at_the_cap_the_agents_stop_and_a_person_decides(desk):
    desk.handlers["reviewer"] = objecting("evidence", rounds=99)
    record = await finished(desk)
    assert len(await steps(desk, record, "search")) == 2 + desk.desk.settings.rework_rounds
    assert (record.status, record.review_state) == ("completed", "needs_human_decision")


async def test_a_conflict_sends_the_searcher_back_once(desk):
    record = await finished(desk, FILES | {"bridge-2.md": "The bridge is made of wood."})
    assert Counter(part for part, _ in await steps(desk, record, "search")) == {"q1": 2, "q2": 1}
    assert record.review_state == "needs_human_decision"


@pytest.mark.parametrize(("mode", "searches"), [("quick", 1), ("deep", 2)])
async def test_only_deep_mode_searches_again_for_a_thin_part(desk, mode, searches):
    record = await finished(desk, {"bridge.md": FILES["bridge.md"]}, mode=mode)
    assert Counter(p for p, _ in await steps(desk, record, "search")) == {"q1": 1, "q2": searches}


def failing(handler, times, error):
    left = iter(range(times))

    async def handle(request, job):
        if next(left, None) is not None:
            raise error
        return await handler(request, job)

    return handle


async def test_a_passing_fault_is_retried(desk):
    desk.handlers["verifier"] = failing(desk.handlers["verifier"], 2, OSError("hiccup"))
    record = await finished(desk)
    assert record.status == "completed"
    assert [s.attempts for s in await desk.history(record) if s.step == "verify"] == [3]


@pytest.mark.parametrize("role", ["verifier", "fact_checker", "supervisor", "gate"])
async def test_a_step_that_keeps_failing_fails_the_run_and_success_clears_the_error(desk, role):
    attempts = desk.desk.settings.attempts
    desk.handlers[role] = failing(desk.handlers[role], attempts, OSError("disk on fire"))
    record = await finished(desk)
    assert (record.status, record.latest_run.status) == ("failed", "failed")
    assert role in record.last_error and "disk on fire" in record.last_error
    [letter] = [step for step in await desk.history(record) if step.status == "dead"]
    assert (letter.role, letter.attempts) == (role, attempts)
    await desk.desk.runs.start(desk.user, record.id)
    await desk.drain()
    record = await desk.record(record.id)
    assert (record.status, record.last_error) == ("completed", None)


async def test_a_check_that_did_not_run_keeps_the_draft_and_holds_the_gate(desk):
    desk.handlers["fact_checker"] = failing(None, 99, SetupNeeded("no model"))
    record = await finished(desk)
    assert (record.status, record.review_state) == ("failed", "needs_fact_resolution")
    assert [s.attempts for s in await desk.history(record) if s.status == "dead"] == [1]


async def test_an_output_that_breaks_its_contract_is_never_stored(desk):
    write = desk.handlers["writer"]

    async def cite_a_stranger(request, job):
        section = (await write(request, job)).section
        forged = tuple(replace(s, claim_ids=("made-up",)) for s in section.sentences)
        return work.Written(replace(section, sentences=forged))

    desk.handlers["writer"] = cite_a_stranger
    record = await finished(desk)
    assert "claims it was not given: made-up" in record.last_error
    assert record.package_version is None


async def test_an_expired_lease_is_taken_back_and_its_late_result_refused(desk):
    record = await started(desk)
    [message] = await desk.drain(until="verifier")
    hasty = desk.desk.settings.model_copy(update={"lease_seconds": -1})
    lost = await transitions.Transitions(desk.db, hasty).take(message.run_id, message.work_id)
    await desk.transitions.sweep()
    await desk.transitions.succeed(lost, work.Verified((), (), ()), 0)
    await desk.drain()
    assert await stated(desk, record) == list(FILES.values())


async def test_a_repeated_message_cannot_cut_a_back_off_short(desk, monkeypatch):
    monkeypatch.setattr(transitions, "FIRST_BACKOFF_SECONDS", 50)
    await started(desk)
    [message] = await desk.due()
    await desk.transitions.fail(await take(desk, message), "hiccup")
    assert await take(desk, message) is None
    assert [transitions.backoff(n) for n in (1, 2)] == [50, transitions.LONGEST_BACKOFF_SECONDS]


async def test_nothing_commits_after_a_cancel(desk):
    record = await started(desk)
    [message] = await desk.drain(until="verifier")
    item = await take(desk, message)
    await desk.desk.runs.cancel(desk.user, record.id)
    before = await desk.events(record)
    await desk.carry_out(item)
    assert await desk.events(record) == before
    assert (await desk.record(record.id)).status == "cancelled"
    assert await desk.due() == []


async def test_of_many_starts_at_once_one_wins(desk):
    record = await planned(desk)
    starts = [desk.desk.runs.start(desk.user, record.id) for _ in range(8)]
    outcomes = await asyncio.gather(*starts, return_exceptions=True)
    assert Counter(map(type, outcomes)) == {str: 1, WrongState: 7}


async def test_with_no_evidence_the_report_states_nothing(desk):
    record = await finished(desk, {"other.md": "Unrelated.", "broken.pdf": b"%PDF-1.4 torn"})
    assert (record.status, record.review_state) == ("completed", "needs_evidence")
    assert await stated(desk, record) == []
    assert any("broken.pdf" in line for line in (await desk.report(record)).limitations)
