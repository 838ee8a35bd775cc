"""On the PYTHONPATH of every process under test: stops, and notes, any reach beyond loopback."""

import os
import sys

LOOPBACK = ("127.0.0.1", "::1", "localhost")


def guard(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    if host and host not in LOOPBACK:
        note("refused", f"{event} {host}")
        raise OSError(f"the tests allow no contact with {host}")


def note(kind, text):
    with open(os.environ["NETWORK_GUARD_LOG"], "a") as log:  # noqa: PTH123
        log.write(f"{kind} {os.getpid()} {text}\n")


note("guarded", "")
sys.addaudithook(guard)
