"""What is installed, reachable or wrong. It changes nothing, and downloads nothing."""

import asyncio
import os
import platform
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Literal, NamedTuple

import httpx
import psutil

from factdesk.agents.llm.health import check_endpoints
from factdesk.agents.models.catalogue import catalogue, endpoints
from factdesk.agents.models.devices import INSTALL_TORCH, has_gpu_driver, has_torch
from factdesk.agents.models.files import find_model
from factdesk.agents.readers.extras import extras
from factdesk.agents.runtime.release import outside_nats
from factdesk.agents.settings import Settings
from factdesk.agents.settings.live import current_settings
from factdesk.agents.sources.availability import availability
from factdesk.bus.client import Bus
from factdesk.bus.program import HOW_TO_INSTALL, find_program
from factdesk.contracts.errors import FactdeskError
from factdesk.gateway.ownership import Ownership
from factdesk.store.database import Database
from factdesk.store.schema import revision_of

GIGABYTE = 1024**3
WANTED_MEMORY = 3 * GIGABYTE
WANTED_DISK = GIGABYTE
REACH_SECONDS = 5
FETCH = "`factdesk fetch` gets it now; otherwise the first run does"


class Result(NamedTuple):
    state: Literal["ok", "note", "WRONG"]
    subject: str
    detail: str


async def diagnose(settings: Settings, *, outside: bool) -> list[Result]:
    if (database := await _database(settings)).state == "ok":
        settings = await current_settings(settings)
    return [
        *_machine(),
        _data_folder(settings),
        database,
        await _nats(settings),
        await _ray(),
        await _server(settings),
        *_models(settings),
        *(
            Result("ok", e.name, "installed")
            if e.available
            else Result("note", e.name, f"needed only for {e.needed_for}; {e.mend}")
            for e in extras()
        ),
        *await _language_models(settings, outside),
        *await _services(settings, outside),
    ]


def _machine() -> Iterator[Result]:
    system, memory = platform.system(), psutil.virtual_memory().total
    detail = f"{system} {platform.machine()}, Python {platform.python_version()}"
    if system == "Linux":
        yield Result("ok", "system", detail)
    else:
        yield Result("note", "system", f"{detail}; only Linux is tested (on Windows, use WSL 2)")
    size = f"{memory / GIGABYTE:.0f} GB"
    if memory < WANTED_MEMORY:
        yield Result("note", "memory", f"{size}; with every model loaded, factdesk can need 3 GB")
    else:
        yield Result("ok", "memory", size)
    for package in ("factdesk", "onnxruntime"):
        try:
            yield Result("ok", package, version(package))
        except PackageNotFoundError:
            yield Result("WRONG", package, "not installed; install factdesk again")


def _data_folder(settings: Settings) -> Result:
    nearest = next(path for path in (settings.home, *settings.home.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        return Result("WRONG", "data folder", f"cannot write in {nearest}; set FACTDESK_HOME")
    free = shutil.disk_usage(nearest).free
    detail = f"{settings.home}, {free / GIGABYTE:.1f} GB free"
    if free < WANTED_DISK:
        return Result("WRONG", "data folder", f"{detail}; free some space, or set FACTDESK_HOME")
    return Result("ok", "data folder", detail)


async def _database(settings: Settings) -> Result:
    if not isinstance(settings.database, str) and not settings.database.exists():
        return Result("ok", "database", "none yet; the first command makes it")
    try:
        db = Database(settings.database)
        try:
            async with db.read() as connection:
                return Result("ok", "database", f"schema {await revision_of(connection)}")
        finally:
            await db.close()
    except Exception as error:  # noqa: BLE001 (whatever it is, it is the finding)
        cause = getattr(error, "orig", error)
        return Result("WRONG", "database", f"{cause}; restore it, or check FACTDESK_DATABASE_URL")


async def _nats(settings: Settings) -> Result:
    try:
        access = outside_nats(settings)
    except FactdeskError as error:
        return Result("WRONG", "NATS", str(error))
    if access:
        bus = Bus(access)
        try:
            await asyncio.wait_for(bus.connect(), REACH_SECONDS)
        except (TimeoutError, ValueError, OSError):
            return Result("WRONG", "NATS", f"{bus.last_error}; check FACTDESK_NATS_URL")
        await bus.close()
        return Result("ok", "NATS", "the server in FACTDESK_NATS_URL answers")
    try:
        program = find_program(settings.cache, settings.nats_server)
        if program is None:
            return Result("note", "nats-server", f"not here yet; {FETCH}")
        said = await asyncio.to_thread(
            lambda: subprocess.check_output([program, "--version"], text=True)
        )
    except (FactdeskError, OSError, subprocess.CalledProcessError) as error:
        return Result("WRONG", "nats-server", f"{error}; {HOW_TO_INSTALL}")
    return Result("ok", "nats-server", f"{program} ({said.split()[-1]})")


async def _ray() -> Result:
    address = os.environ.get("RAY_ADDRESS", "")
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if not port.isdecimal():
        return Result("ok", "Ray", f"{version('ray')}, {address or 'embedded'}")
    try:
        _, writer = await asyncio.wait_for(asyncio.open_connection(host, int(port)), REACH_SECONDS)
    except (OSError, TimeoutError):
        return Result("WRONG", "Ray", f"nothing answers at {address}; mend or unset RAY_ADDRESS")
    writer.close()
    return Result("ok", "Ray", f"{version('ray')}; {address} answers")


async def _server(settings: Settings) -> Result:
    address = Ownership(settings.home).address() if settings.home.is_dir() else None
    if address is None:
        return Result("ok", "server", "not running; commands start it when they need it")
    with suppress(httpx.TransportError):
        async with httpx.AsyncClient(trust_env=False, timeout=REACH_SECONDS) as client:
            if (await client.get(f"{address.url}/readyz")).is_success:
                return Result("ok", "server", f"ready at {address.url} (process {address.pid})")
    logs = settings.home / "logs"
    return Result(
        "WRONG", "server", f"process {address.pid} is not ready; if that lasts, see {logs}"
    )


def _models(settings: Settings) -> Iterator[Result]:
    if not has_torch() and settings.device not in ("auto", "cpu"):
        yield Result("WRONG", "device", f"{settings.device} needs PyTorch; {INSTALL_TORCH}")
    elif not has_torch() and settings.device == "auto" and has_gpu_driver():
        yield Result("note", "device", f"to use this machine's GPU, {INSTALL_TORCH}")
    for use, endpoint in endpoints(settings).items():
        yield Result("ok", f"model {use}", f"{endpoint.model} at {endpoint.url} (not contacted)")
    for use, spec in catalogue(settings).items():
        if find_model(spec.name, settings.models_dir):
            yield Result("ok", f"model {use}", spec.name)
        else:
            yield Result("note", f"model {use}", f"{spec.name} is not here yet; {FETCH}")


async def _language_models(settings: Settings, reach: bool) -> list[Result]:
    if not settings.endpoints:
        return [Result("ok", "language model", "none, so reports quote their sources")]
    if not reach:
        listed = settings.endpoints.items()
        return [Result("ok", f"language model {n}", f"{e.model}, not tried") for n, e in listed]
    return [
        Result("WRONG" if h.problem else "ok", f"language model {h.name}", h.problem or "answers")
        for h in await check_endpoints(settings)
    ]


async def _services(settings: Settings, reach: bool) -> list[Result]:
    results = []
    for service in await availability(settings, reach=reach):
        if not service.set_up or service.reachable is False:
            results.append(
                Result("WRONG" if service.set_up else "note", service.name, service.mend)
            )
        else:
            said = "answers" if service.reachable else "set up, not tried"
            results.append(
                Result("ok", service.name, "; ".join(filter(None, (said, service.mend))))
            )
    return results
