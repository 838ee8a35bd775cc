"""The process that reads files for an `IsolatedReader`, and the frames they share."""

import gc
import os
import select
import signal
import struct
import sys
import threading

import msgspec

from factdesk.agents.readers.page_request import PageRequest
from factdesk.contracts.documents import Document
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import StoredFailure
from factdesk.contracts.values import Value

REQUEST_HEAD = struct.Struct("!III")  # the lengths of the name, the page request and the data
REPLY_HEAD = struct.Struct("!Q")


class Refusal(Value, frozen=True):
    message: StoredFailure
    code: str


class Reply(Value, frozen=True):
    outcome: Document | None = None
    picture: bytes = b""
    refusal: Refusal | None = None


def serve() -> None:
    _end_with_parent()
    from factdesk.agents.readers.formats import read_document

    # A long file makes millions of small objects and few cycles, so the collector can wait.
    gc.set_threshold(50_000)
    # What a library prints must not land among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests = sys.stdin.buffer
    while len(head := requests.read(REQUEST_HEAD.size)) == REQUEST_HEAD.size:
        name, page, data = map(requests.read, REQUEST_HEAD.unpack(head))
        try:
            reply = _picture(page, data) if page else Reply(read_document(name.decode(), data))
        except Unreadable as error:
            reply = Reply(refusal=Refusal(error.failure, error.code))
        del data  # an idle worker holds no file
        body = msgspec.msgpack.encode(reply)
        replies.write(REPLY_HEAD.pack(len(body)) + body)
        replies.flush()


def _picture(page: bytes, data: bytes) -> Reply:
    from factdesk.agents.readers.figure_pictures import figure_of
    from factdesk.agents.readers.pdf.picture import picture_of

    request = msgspec.msgpack.decode(page, type=PageRequest)
    return Reply(picture=(figure_of if request.caption else picture_of)(data, request))


def _end_with_parent() -> None:
    if sys.platform == "win32":
        import psutil

        def wait_for_parent() -> None:
            psutil.Process(int(sys.argv[1])).wait()
            os._exit(1)

        threading.Thread(target=wait_for_parent, daemon=True).start()
    elif os.getpgrp() == os.getpid() and os.fork() == 0:
        # A process, since a thread never runs while a parser hangs in C. The parent's end of the
        # request pipe closes however the parent dies; LibreOffice is in this group too.
        try:
            os.close(1)
            hang_up = select.poll()
            hang_up.register(0, select.POLLHUP)
            hang_up.poll()
        finally:
            os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    serve()
