"""`kill -9` in mid-run. The run is held at a known step until the kill."""

import re
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

import nats
import pytest

from factdesk.bus import messages
from factdesk.contracts.roles import ROLES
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


@contextmanager
def searching(served, library):
    """A run whose searchers hold their leases and wait for the models."""
    with served.models_held():
        run = served.admin.begin(library)
        served.wait_for_work(run[1], "searcher", "leased")
        yield run


def nats_process(served):
    [process] = [process for process in alive(served.family()) if process.name() == "nats-server"]
    return process


def start(served, record_id):
    return record_id, served.admin.call("POST", f"/records/{record_id}/run", json={})["run_id"]


def test_the_actor_is_killed_while_the_run_waits_for_it(served, library, undisturbed):
    record_id, holds = served.admin.create(library), {}
    with ExitStack() as all_holds:
        for role in ("planner", "gate"):
            holds[role] = all_holds.enter_context(ExitStack())
            holds[role].enter_context(served.held_back(record_id, role))
        run = start(served, record_id)
        for role, hold in holds.items():
            served.wait_for_work(run[1], role, "queued")
            actor = served.actor(role)
            actor.kill()
            hold.close()
    assert outcome(served, run) == undisturbed
    assert served.actor("gate") != actor


def test_the_actor_is_killed_in_the_middle_of_a_call_to_the_models(served, library, undisturbed):
    with searching(served, library) as run:
        done = finished_work(served, run)
        served.actor("searcher").kill()
    assert outcome(served, run) == undisturbed
    assert done and all(item in finished_work(served, run) for item in done)
    assert {item["role"] for item in served.work(run[1]) if item["attempts"] > 1} == {"searcher"}


def test_a_further_replica_has_a_process_of_its_own_until_it_is_drained(served, library):
    def pids(role):
        actors = served.admin.call("GET", "/status")["actors"]
        return {actor["pid"] for actor in actors if actor["name"] == role and actor["ready"]}

    shared = served.actor("models")
    assert {served.actor(role) for role in ROLES} == {shared}
    assert served.cli("scale", "searcher=2").returncode == 0
    [further] = wait_for(lambda: pids("searcher") - {shared.pid}, "the second searcher")
    [process] = [process for process in served.family() if process.pid == further]
    run = served.admin.begin(library)
    assert served.cli("scale", "searcher=1").returncode == 0
    served.admin.finish(*run)
    wait_for(lambda: not alive([process]), "it to leave")
    assert pids("searcher") == {shared.pid}
    assert {item["attempts"] for item in served.work(run[1])} == {1}


def test_nats_is_killed_and_loses_its_files(served, library, undisturbed):
    record_id, actor = served.admin.create(library), served.actor("verifier")
    try:
        with served.held_back(record_id, "verifier"):
            interrupted = start(served, record_id)
            served.wait_for_work(interrupted[1], "verifier", "queued")
            served.execute("")  # so it is not frozen with the database's lock in hand
            actor.suspend()
        wait_for(lambda: served.rows("select * from outbox where sent_at"), "the message")
        (served.folder / "outage").touch()
        nats_process(served).kill()
        wait_for(lambda: not served.admin.call("GET", "/status")["bus"], "the outage to show")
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
        actor.resume()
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

        with searching(served, library) as run:
            await repeat(run[1])
        assert outcome(served, run) == undisturbed
        await repeat(run[1])
    # The next run's messages queue behind the repeats, so by its end those have been handled.
    assert outcome(served, served.admin.begin(library)) == outcome(served, run) == undisturbed
    assert {item["attempts"] for item in served.work(run[1])} == {1}


def test_the_server_is_killed_and_takes_its_stack_with_it(served, library, undisturbed):
    wait_for(served.is_ready, "the server")
    with searching(served, library) as run:
        done, family = finished_work(served, run), served.family()
        commands = [process.cmdline() for process in alive(family)]
        [ray_files] = {c[-1] for c in commands if len(c) > 1 and c[-2].endswith("idle_agent.py")}
        assert Path(ray_files).exists()
        served.process.kill()
        served.process.wait()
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
        # Ray's API server asks for cloud metadata. Its agents lie in the same folder.
        assert "ray/dashboard/" not in " ".join(process.cmdline())
        for connection in process.net_connections():
            ends |= {end.ip for end in (connection.laddr, connection.raddr) if end}
    assert ends and ends <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
