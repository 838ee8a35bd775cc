"""Where each process writes its log, and in what form."""

import json
import logging
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"
FILE_BYTES = 5_000_000

_about: ContextVar[Mapping[str, object] | None] = ContextVar("about", default=None)


def log_to_file(home: Path, name: str) -> None:
    folder = home / "logs"
    folder.mkdir(parents=True, exist_ok=True)
    _log_to(
        RotatingFileHandler(
            folder / f"{name}.log", maxBytes=FILE_BYTES, backupCount=1, encoding="utf-8", delay=True
        )
    )


def log_to_stderr() -> None:
    _log_to(logging.StreamHandler())


def log_as_json(process: str) -> None:
    """Wherever this process logs to."""
    for handler in logging.getLogger().handlers:
        handler.setFormatter(JsonLines(process))


@contextmanager
def about(**fields: object) -> Iterator[None]:
    """Adds these to every JSON line that this task, or one that it starts, logs meanwhile."""
    earlier = _about.set({**(_about.get() or {}), **fields})
    try:
        yield
    finally:
        _about.reset(earlier)


class JsonLines(logging.Formatter):
    def __init__(self, process: str) -> None:
        super().__init__()
        self._source = {"process": process, "host": socket.gethostname()}

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **self._source,
            "pid": record.process,
            **(_about.get() or {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


def _log_to(handler: logging.Handler) -> None:
    handler.setFormatter(logging.Formatter(FORMAT))
    logging.getLogger().addHandler(handler)
    logging.getLogger("factdesk").setLevel(logging.INFO)
