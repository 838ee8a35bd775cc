"""Clears away what an embedded Ray leaves, once this process's standard input closes.

The parent holds the other end of that pipe, and the system closes it however the parent dies. Ray's
servers die with the parent, but their agents would linger for a minute, and its files for ever.

    python reaper.py TEMP_FOLDER RAYLET_PID
"""

import os
import shutil
import sys
import threading
from contextlib import suppress

import psutil

LOOKS = 240  # the agents start once, soon after the raylet
LOOK_SECONDS = 0.25


def _wait_for_parent(orphaned: threading.Event) -> None:
    while os.read(0, 1024):
        pass
    orphaned.set()


def main(folder: str, raylet_pid: str) -> None:
    orphaned = threading.Event()
    threading.Thread(target=_wait_for_parent, args=(orphaned,), daemon=True).start()
    family: set[psutil.Process] = set()
    with suppress(psutil.NoSuchProcess):
        raylet = psutil.Process(int(raylet_pid))
        for _ in range(LOOKS):
            family.update(raylet.children())
            if orphaned.wait(LOOK_SECONDS):
                break
    orphaned.wait()
    for process in family:
        with suppress(psutil.NoSuchProcess):  # also raised if its id now belongs to another
            process.kill()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
