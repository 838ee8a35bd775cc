"""The interface of an outside service. A client words each call and reads its reply.

It does no I/O. Whoever sends the call takes care of budgets, retries, pacing and the cache.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, Generic, TypeVar

from pydantic import SecretStr

from factdesk.agents.sources.calls import Call, Service

T = TypeVar("T")


@dataclass(frozen=True)
class ClientConfig:
    """What the settings say of one service."""

    name: str  # as reports and pages show it
    url: str = field(repr=False)
    key: SecretStr | None
    key_setting: str  # to name in a fault, so that the operator knows what to change
    pause: float | None = None  # in place of the service's own, for a mirror
    dataset: str = ""  # of a knowledge base


class Client(ABC, Generic[T]):
    """A web search gives `Result`s. See also `PaperClient` and `KnowledgeBaseClient`."""

    key_header: ClassVar[str] = "Authorization"  # under this name, the key is a bearer token
    url_endings: ClassVar[tuple[str, ...]] = ()  # that people paste with the address; taken off
    one_at_a_time: ClassVar[bool] = False
    cached: ClassVar[bool] = False

    def __init__(self, config: ClientConfig) -> None:
        self.config = config
        url = config.url
        for ending in self.url_endings:
            url = url.removesuffix(ending)
        pause = self.pause if config.pause is None else config.pause
        self.service = Service(
            config.name, url, config.key, self.key_header, pause, self.one_at_a_time, self.cached
        )

    @property
    def pause(self) -> float:
        """The seconds that the service wants between two calls."""
        return 0

    @abstractmethod
    def search(self, query: str, *, page: int = 1) -> Call[T]: ...
