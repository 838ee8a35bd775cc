"""The database and how long things are kept."""

from pydantic import BaseModel, Field


class StorageSettings(BaseModel):
    # Days after a run has ended. None is for ever.
    keep_events_days: float | None = Field(None, gt=0, allow_inf_nan=False)
    keep_uncited_days: float | None = Field(None, gt=0, allow_inf_nan=False)
    keep_caches_days: float = Field(7, gt=0, allow_inf_nan=False)
