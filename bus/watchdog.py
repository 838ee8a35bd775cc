"""Runs a program for as long as this process's standard input stays open.

The parent holds the other end of that pipe, and the system closes it however the parent dies.
Run as a script, with no imports of its own, so that it costs little memory.
"""

import os
import subprocess
import sys
import threading

GRACE_SECONDS = 5


def _stop_when_orphaned(child: "subprocess.Popen[bytes]") -> None:
    while os.read(0, 1024):
        pass
    child.terminate()
    try:
        child.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()


if __name__ == "__main__":
    program = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    threading.Thread(target=_stop_when_orphaned, args=(program,), daemon=True).start()
    sys.exit(1 if program.wait() else 0)
