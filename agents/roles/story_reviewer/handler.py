"""The story reviewer's ports."""

from factdesk.agents.ports import Handler, RoleContext
from factdesk.agents.story.reviewer import StoryReviewer


def build(context: RoleContext) -> Handler:
    return StoryReviewer(context.settings, context.db).review
