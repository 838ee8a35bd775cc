"""The database and how long things are kept."""

from pydantic import BaseModel


class StorageSettings(BaseModel):
    pass
