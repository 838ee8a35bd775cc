"""Subjects, and the one message that travels on them: ids and a digest, never a body."""

import msgspec

from factdesk.contracts.states import Role

STREAM = "FACTDESK_WORK"
ALL_SUBJECTS = "factdesk.work.*"


class Handoff(msgspec.Struct, frozen=True):
    """Unknown fields are ignored, so that two versions can share a stream during an upgrade."""

    work_id: str
    run_id: str
    input_digest: str
    schema: int = 1


def subject_of(role: Role) -> str:
    return f"factdesk.work.{role}"


encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(Handoff).decode
