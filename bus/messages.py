"""Subjects, and the one message that travels on them: ids and a digest, never a body."""

import msgspec

from factdesk.contracts.states import Role

STREAM = "FACTDESK_WORK"
ALL_SUBJECTS = "factdesk.work.*"
# Raise it when an earlier version would misread the message. That version then leaves it alone.
SCHEMA = 1


class Handoff(msgspec.Struct, frozen=True):
    """Unknown fields are ignored, so that two versions can share a stream during an upgrade."""

    work_id: str
    run_id: str
    input_digest: str
    schema: int = SCHEMA


class _Envelope(msgspec.Struct):
    schema: int = 1


def subject_of(role: Role) -> str:
    return f"factdesk.work.{role}"


def signal_subject(name: str) -> str:
    """Outside the stream, for empty messages that only wake whoever listens."""
    return f"factdesk.signal.{name}"


encode = msgspec.json.Encoder().encode


def decode(data: bytes) -> Handoff | None:
    """None for a later schema's, whatever its shape. Raises DecodeError for what is no message."""
    if msgspec.json.decode(data, type=_Envelope).schema > SCHEMA:
        return None
    return msgspec.json.decode(data, type=Handoff)
