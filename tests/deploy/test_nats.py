"""The real nats-server, with the shipped configuration and each engine's variables."""

import asyncio
import socket
from contextlib import ExitStack, suppress

from factdesk.bus.access import Access
from factdesk.bus.client import Bus, BusDown
from tests.deploy.plans import COMPOSE, PODS, compose_environment, free_ports, nats_server


async def prepares_its_queues(access):
    bus = Bus(access)
    try:
        async with asyncio.timeout(120):
            await bus.connect()
            while True:
                with suppress(BusDown):  # until a cluster has chosen its leaders
                    await bus.prepare()
                    return await bus.waiting("searcher") == 0
                await asyncio.sleep(0.2)
    finally:
        await bus.close()


def refuses_strangers(port):
    with socket.create_connection(("127.0.0.1", port), 30) as line, line.makefile("rb") as said:
        line.sendall(b'CONNECT {"user":"factdesk","pass":""}\r\nPING\r\n')
        return b"Authorization Violation" in next(s for s in said if not s.startswith(b"INFO"))


async def test_under_compose_it_admits_the_gateway_alone(tmp_path):
    (port,), config = free_ports(1), COMPOSE["services"]["nats"]["command"][-1]
    url = compose_environment("gateway")["FACTDESK_NATS_URL"]
    with nats_server(tmp_path / "nats", config, compose_environment("nats"), port):
        assert await prepares_its_queues(Access(url.replace("nats:4222", f"127.0.0.1:{port}")))
        assert refuses_strangers(port)


async def test_on_kubernetes_three_servers_hold_a_replicated_stream(tmp_path):
    pod, ports = PODS["nats"], free_ports(6)

    def on_loopback(text):
        for n in range(3):
            text = text.replace(f"nats-{n}.nats:4222", f"127.0.0.1:{ports[n]}")
            text = text.replace(f"nats-{n}.nats:6222", f"127.0.0.1:{ports[n + 3]}")
        assert ".nats" not in text
        return text

    with ExitStack() as servers:
        for n in range(3):
            variables = {k: on_loopback(v) for k, v in pod.environment(f"nats-{n}").items()}
            config = pod.container["args"][-1]
            servers.enter_context(nats_server(tmp_path / str(n), config, variables, *ports[n::3]))
        url = on_loopback(PODS["gateway"].environment()["FACTDESK_NATS_URL"])
        assert await prepares_its_queues(Access(url, replicas=3))
        assert all(map(refuses_strangers, ports))
