"""`kill -9` in mid-run. Suspending a process holds the run at a known step until the kill."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

import nats
import psutil
import pytest

from factdesk.bus import messages
from factdesk.contracts.roles import ROLES, RUN_ROLES
from tests.stack.served import alive, wait_for

pytestmark = pytest.mark.stack


@pytest.fixture(scope="module")
def undisturbed(served, library):
    client = served.admin
    wait_for(lambda: not client.call("GET", f"/libraries/{library}")["pending"], "indexing")
    return outcome(served, client.begin(library))


def outcome(served, run):
    """What must be the same whatever happened on the way."""
    events = served.admin.finish(*run)
    return {
        "stated": served.admin.stated(run[0]),
        "version": served.admin.call("GET", f"/records/{run[0]}/package")["version"],
        "work": Counter((item["step"], item["status"]) for item in served.work(run[1])),
        "events": Counter(kind for _, kind, _ in events if kind != "status"),
    }


def finished_work(served, run):
    return [item for item in served.work(run[1]) if item["status"] == "done"]


def searching(served, library):
    """A run whose searchers hold their leases and wait for the suspended models."""
    models = served.actor("models")
    models.suspend()
    run = served.admin.begin(library)
    served.wait_for_work(run[1], "searcher", "leased")
    return run, models


def nats_process(served):
    [process] = [process for process in alive(served.family()) if process.name() == "nats-server"]
    return process


def test_each_actor_is_killed_while_the_run_waits_for_it(served, library, undisturbed):
    order = ["supervisor", *(role for role in RUN_ROLES if role != "supervisor")]
    actors = {role: served.actor(role) for role in order}
    for actor in actors.values():
        actor.suspend()
    run = served.admin.begin(library)
    for role, actor in actors.items():
        served.wait_for_work(run[1], role, "queued")
        actor.kill()
    assert outcome(served, run) == undisturbed


def test_an_actor_is_killed_in_the_middle_of_its_work(served, library, undisturbed):
    searcher = served.actor("searcher")
    run, models = searching(served, library)
    done = finished_work(served, run)
    searcher.kill()
    models.resume()
    assert outcome(served, run) == undisturbed
    assert done and all(item in finished_work(served, run) for item in done)
    assert {item["role"] for item in served.work(run[1]) if item["attempts"] > 1} == {"searcher"}


def test_the_models_are_killed_in_the_middle_of_a_call(served, library, undisturbed):
    run, models = searching(served, library)
    models.kill()
    assert outcome(served, run) == undisturbed


def test_nats_is_killed_and_loses_its_files(served, library, undisturbed):
    verifier = served.actor("verifier")
    verifier.suspend()
    try:
        interrupted = served.admin.begin(library)
        served.wait_for_work(interrupted[1], "verifier", "queued")
        (served.folder / "outage").touch()
        nats_process(served).kill()
        wait_for(lambda: not served.is_ready(), "the outage to show")
        record_id = served.admin.create(library)
        assert served.admin.call("POST", f"/records/{record_id}/plan", json={})["plan"]
        waiting = served.admin.begin(library)
        log = served.home / "logs" / "gateway.log"
        restarts = log.read_text().count("starting it again")
        wait_for(lambda: log.read_text().count("starting it again") > restarts + 1, "two tries")
        assert (
            served.admin.call("GET", f"/records/{waiting[0]}")["latest_run"]["status"] == "queued"
        )
    finally:
        (served.folder / "outage").unlink(missing_ok=True)
        verifier.resume()
    assert outcome(served, interrupted) == outcome(served, waiting) == undisturbed


async def test_every_message_is_delivered_again(served, library, undisturbed):
    wait_for(served.is_ready, "the server")
    config = (served.home / "nats" / "nats.conf").read_text()
    place, password = re.search(r'listen: (\S+).*password: "(\w+)"', config, re.S).groups()
    with pytest.raises(nats.errors.Error, match="Authorization"):
        await nats.connect(f"nats://{place}", allow_reconnect=False)
    async with await nats.connect(f"nats://factdesk:{password}@{place}") as client:

        async def repeat(run_id):
            for item in served.work(run_id):
                handoff = messages.Handoff(item["id"], run_id, item["input_digest"])
                for body in (messages.encode(handoff), b"no hand-off at all"):
                    await client.jetstream().publish(messages.subject_of(item["role"]), body)

        run, models = searching(served, library)
        await repeat(run[1])
        models.resume()
        assert outcome(served, run) == undisturbed
        await repeat(run[1])
    # The next run's messages queue behind the repeats, so by its end those have been handled.
    assert outcome(served, served.admin.begin(library)) == outcome(served, run) == undisturbed
    assert {item["attempts"] for item in served.work(run[1])} == {1}


def test_the_server_is_killed_and_takes_its_stack_with_it(served, library, undisturbed):
    wait_for(served.is_ready, "the server")
    run, models = searching(served, library)
    done, family = finished_work(served, run), served.family()
    [ray_files] = [p.cmdline()[-2] for p in alive(family) if "reaper.py" in " ".join(p.cmdline())]
    served.process.kill()
    served.process.wait()
    with suppress(psutil.NoSuchProcess):
        models.resume()
    wait_for(lambda: not alive(family), "Ray and NATS to end")
    assert not Path(ray_files).exists()
    served.start()
    assert outcome(served, run) == undisturbed
    assert done and all(item in finished_work(served, run) for item in done)


def test_nothing_reaches_or_listens_beyond_this_machine(served, undisturbed):
    notes = [line.split() for line in (served.folder / "guard.log").read_text().splitlines()]
    assert [note for note in notes if note[0] == "refused"] == []
    guarded = {int(note[1]) for note in notes}
    assert {served.process.pid, *(served.actor(role).pid for role in ROLES)} <= guarded
    # The guard sees only Python; Ray's own servers and NATS show in their sockets.
    ends = set()
    for process in [served.process, *alive(served.family())]:
        assert "dashboard.py" not in " ".join(process.cmdline())  # it asks for cloud metadata
        for connection in process.net_connections():
            ends |= {end.ip for end in (connection.laddr, connection.raddr) if end}
    assert ends and ends <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
