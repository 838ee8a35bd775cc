"""Settings for the web, paper services and knowledge bases."""

from pydantic import BaseModel


class OutsideSourceSettings(BaseModel):
    searxng_url: str = ""
