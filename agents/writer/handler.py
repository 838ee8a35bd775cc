"""The Writer's ports."""

from factdesk.agents.ports import Handler, Workplace
from factdesk.agents.writer.write import write


def build(place: Workplace) -> Handler:
    return lambda request, _job: write(request)
