"""The Mapper's ports."""

from factdesk.agents.maps.mapper import Mapper
from factdesk.agents.ports import Handler, RoleContext


def build(context: RoleContext) -> Handler:
    return Mapper(context.settings, context.db).work
