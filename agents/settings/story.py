"""Story reviews. To users the story graph is "the Supervisor", so the settings have that name."""

from pydantic import BaseModel, Field, field_validator

from factdesk.contracts.errors import BadInput
from factdesk.contracts.story.reviews import Limits


class StorySettings(BaseModel):
    supervisor_limits: Limits = Limits()  # for users who have set none of their own
    supervisor_model: str = ""  # a name from `llms`, or "none"; unset: the Writer's
    supervisor_reviews: int = Field(2, ge=1, le=64)  # that one replica works on at once
    supervisor_poll_seconds: float = Field(5, ge=0.05)  # the least between two looks for due plans

    @field_validator("supervisor_limits")
    @classmethod
    def _within_range(cls, limits: Limits) -> Limits:
        try:
            limits.validate()
        except BadInput as error:
            raise ValueError(str(error)) from None
        return limits
