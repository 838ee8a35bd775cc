"""The real worker, with a parser that misbehaves as the file's name says."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

from factdesk.agents.readers import formats, worker

read_document = formats.read_document


def misread(name, data):
    if name.startswith("hang"):
        if data:
            helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
            Path(data.decode()).write_text(f"{os.getpid()} {helper.pid}")
        re.match("(a+)+b", "a" * 100)  # holds the interpreter's lock, as a parser in C does
    if name.startswith("crash"):
        os._exit(1)
    if name.startswith("grow"):
        hoard = b"x" * 200_000_000
        time.sleep(len(hoard))
    print("a library's chatter")
    return read_document(name, str(os.getpid()).encode() if name == "pid.txt" else data)


if __name__ == "__main__":
    formats.read_document = misread
    worker.serve()
