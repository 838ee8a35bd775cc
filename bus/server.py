"""The embedded nats-server: on loopback, behind a generated password, restarted if it dies."""

import asyncio
import logging
import os
import secrets
import shutil
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

from factdesk.contracts.errors import SetupNeeded

log = logging.getLogger(__name__)

START_SECONDS = 30
LOOK_SECONDS = 0.01
RESTART_PAUSE_SECONDS = 1


class EmbeddedNats:
    def __init__(self, program: Path, folder: Path) -> None:
        self._program, self._folder = program, folder
        self._password = secrets.token_hex(24)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self._port: int = probe.getsockname()[1]
        self._watchdog: asyncio.subprocess.Process | None = None

    @property
    def url(self) -> str:
        return f"nats://factdesk:{self._password}@127.0.0.1:{self._port}"

    async def start(self) -> None:
        """Starts empty. The database knows what is unfinished, and a torn file cannot stop us."""
        await asyncio.to_thread(self._lay_out)
        with (self._folder / "nats.log").open("wb") as output:
            self._watchdog = await asyncio.create_subprocess_exec(
                *(sys.executable, "-I", "-S", Path(__file__).with_name("watchdog.py")),
                *(self._program, "--config", "nats.conf"),
                stdin=asyncio.subprocess.PIPE,
                stdout=output,
                stderr=output,
                cwd=self._folder,
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )
        with suppress(TimeoutError):
            async with asyncio.timeout(START_SECONDS):
                while self._watchdog.returncode is None:
                    if await self._listens():
                        return
                    await asyncio.sleep(LOOK_SECONDS)
        await self.stop()
        said = (self._folder / "nats.log").read_text(errors="replace").strip().splitlines()
        raise SetupNeeded(f"{self._program} did not start: {said[-1] if said else 'no output'}")

    async def keep_running(self) -> None:
        while True:
            if self._watchdog:
                await self._watchdog.wait()
            log.warning("nats-server stopped; starting it again")
            await self.stop()
            await asyncio.sleep(RESTART_PAUSE_SECONDS)
            try:
                await self.start()
            except (SetupNeeded, OSError) as error:
                log.error("%s", error)

    async def stop(self) -> None:
        watchdog, self._watchdog = self._watchdog, None
        if watchdog is None or watchdog.stdin is None:
            return
        watchdog.stdin.close()
        if await watchdog.wait() < 0 and sys.platform != "win32":
            with suppress(ProcessLookupError):  # the watchdog was killed, and left the server
                os.killpg(watchdog.pid, signal.SIGKILL)

    def _lay_out(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # In a file, since anybody can read a command line.
        config = self._folder / "nats.conf"
        config.touch(mode=0o600)
        config.write_text(
            f"listen: 127.0.0.1:{self._port}\n"
            f'authorization {{ user: factdesk, password: "{self._password}" }}\n'
            'jetstream { store_dir: "." }\n'
        )

    async def _listens(self) -> bool:
        try:
            _, writer = await asyncio.open_connection("127.0.0.1", self._port)
        except OSError:
            return False
        writer.close()
        return True
