"""Research maps."""

from pydantic import BaseModel, Field


class MapSettings(BaseModel):
    # After so long, a deep dive or a build begins no further call to a paper service.
    map_paper_seconds: float = Field(30, gt=0)
    # The longest that a build waits for a language model's additions to a map. 0: it asks none.
    map_model_seconds: float = Field(90, ge=0)
