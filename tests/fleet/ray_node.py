"""One Ray node, until SIGTERM: `ray_node.py head|node PORT TEMP_FOLDER RESOURCES_AS_JSON`.

Not `ray start`, which also starts Ray's API server: that asks cloud metadata addresses where it
runs, even with usage reports off.
"""

import json
import signal
import sys
import tempfile

from ray._private.node import Node
from ray._private.parameter import RayParams

from factdesk.agents.runtime.embedded_ray import OBJECT_STORE_BYTES, servers_only

# A dead node is noticed in 2 s instead of 15. A slow one still has 10 s for each answer.
HEALTH = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 400}


def main(kind, port, folder, resources):
    is_head, resources = kind == "head", json.loads(resources)
    place = (
        {"gcs_server_port": int(port), "_system_config": HEALTH}
        if is_head
        else {"gcs_address": f"127.0.0.1:{port}"}
    )
    parameters = RayParams(
        node_ip_address="127.0.0.1",
        num_cpus=resources.pop("CPU", 0),  # for each one declared, Ray keeps an idle worker
        num_gpus=resources.pop("GPU", 0),
        resources=resources,
        object_store_memory=OBJECT_STORE_BYTES,
        include_dashboard=False,
        dashboard_agent_listen_port=0,
        temp_dir=folder,
        **place,
    )
    own_files = tempfile.mkdtemp(dir=folder)  # what goes with this node; the logs must stay
    with servers_only(own_files):
        Node(parameters, head=is_head)
    print("the node is up", flush=True)
    signal.pause()


if __name__ == "__main__":
    main(*sys.argv[1:])
