"""A whole cluster, scaled and upgraded. The fault benchmark does the killing."""

import json

import psutil
import pytest

from tests.fleet.topology import Topology
from tests.stack.served import alive, wait_for

pytestmark = pytest.mark.stack


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    settings = {
        "FACTDESK_LOG_FORMAT": "json",
        "FACTDESK_RESOURCES__INFERENCE__GPUS": "1",
        "FACTDESK_LEASE_SECONDS": "60",
    }
    folder = tmp_path_factory.mktemp("cluster")
    # Ray only counts what a node declares, so no GPU need be there.
    with Topology(folder, resources={"GPU": 1}, **settings) as running:
        running.library = running.client().library()
        yield running
        assert running.refused_contacts() == []
        processes = running.processes()
    assert not alive(processes)


def replicas(cluster, role=None):
    pools = [pool for pool in cluster.status()["roles"] if role in (None, pool["role"])]
    return [replica for pool in pools for replica in pool["replicas"]]


def attempts(cluster, run):
    return {
        row[0] for row in cluster.sql(f"SELECT attempts FROM work_items WHERE run_id = '{run[1]}'")
    }


def test_gateways_share_the_actors_and_each_streams_any_run(cluster):
    first, second = (gateway.client() for gateway in cluster.gateways)
    run = first.begin(cluster.library)
    events = second.finish(*run)
    assert list(first.events(*run, headers={"Last-Event-ID": "3"})) == events[3:]
    assert any("Kittiwake" in sentence for sentence in second.stated(run[0]))
    assert first.call("GET", "/status") == second.call("GET", "/status")

    assert not any("/sign-in#" in gateway.log() for gateway in cluster.gateways)

    [models] = cluster.actors("inference")
    assert models in cluster.node.processes()  # the one with the GPU
    lines = [json.loads(line) for line in cluster.actor_logs().splitlines() if line[:1] == "{"]
    assert {"searcher", "writer"} <= {n["process"] for n in lines if n.get("run_id") == run[1]}


def test_a_call_to_the_models_outlives_their_actor(cluster):
    client, [models] = cluster.client(), cluster.actors("inference")
    models.suspend()
    run = client.begin(cluster.library)
    wait_for(lambda: any(r["busy"] for r in replicas(cluster, "searcher")), "a search", pause=0.25)
    models.kill()
    client.finish(*run)
    assert attempts(cluster, run) == {1}


def test_a_replica_finishes_its_item_before_it_leaves(cluster):
    assert cluster.cli("scale", "searcher=2").stdout.startswith("searcher: 2 wanted")
    cluster.wait_until_ready()
    client, [models], runs = cluster.client(), cluster.actors("inference"), []
    models.suspend()
    try:
        runs += [client.begin(cluster.library) for _ in range(4)]  # more than one replica takes

        def searchers():
            return sorted((r["state"], r["busy"] > 0) for r in replicas(cluster, "searcher"))

        wait_for(lambda: searchers() == [("ready", True)] * 2, "both to work", pause=0.25)
        both = cluster.actors("searcher")
        cluster.scale(searcher=1)
        leaving = [("draining", True), ("ready", True)]
        wait_for(lambda: searchers() == leaving, "one to drain", pause=0.25)
    finally:
        models.resume()
    for run in runs:
        client.finish(*run)
        assert attempts(cluster, run) == {1}
    wait_for(lambda: len(alive(both)) == 1, "the drained one to end")


def test_actors_outlive_the_gateways_and_an_upgrade_replaces_them_in_mid_run(cluster):
    cluster.wait_until_ready()
    old = [psutil.Process(replica["pid"]) for replica in replicas(cluster)]
    [earlier] = {replica["release"] for replica in replicas(cluster)}
    [verifier] = cluster.actors("verifier")
    verifier.suspend()
    try:
        runs = [cluster.client().begin(cluster.library)]
        for gateway in cluster.gateways:
            gateway.stop()
    finally:
        verifier.resume()
    ended = f"SELECT 1 FROM runs WHERE id = '{runs[0][1]}' AND status = 'completed'"
    wait_for(lambda: cluster.sql(ended), "the run to end with no gateway", pause=0.25)

    upgraded = cluster.gateways[0]
    upgraded.env["FACTDESK_RELEASE"] = "next"
    upgraded.start()
    client = upgraded.client()

    def old_ones_are_gone():
        runs.append(client.begin(cluster.library))
        client.finish(*runs[-1])
        return not alive(old)

    wait_for(old_ones_are_gone, "the old actors to leave")
    cluster.wait_until_ready()
    assert earlier not in {replica["release"] for replica in replicas(cluster)}
    runs.append(client.begin(cluster.library))
    for run in runs:
        client.finish(*run)
        assert attempts(cluster, run) == {1}
