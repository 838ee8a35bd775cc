"""The forms of value that several settings share."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator


def base_url(url: str) -> str:
    """Without a closing slash. An empty one stands for "not set"."""
    parts = urlsplit(url := url.strip())
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0):
        raise ValueError("it must start with http:// or https:// and name a host")
    return url.rstrip("/")


def _comma_separated(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


BaseUrl = Annotated[str, AfterValidator(base_url)]
LISTED = BeforeValidator(_comma_separated)  # a list in the file, and commas in the environment
