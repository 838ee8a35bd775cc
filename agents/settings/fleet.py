"""Replicas, queues and what operators watch."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from factdesk.agents.settings.forms import base_url
from factdesk.contracts.errors import BadInput
from factdesk.contracts.fleet import MAX_REPLICAS, Pool

Count = Annotated[int, Field(ge=1, le=MAX_REPLICAS)]


class Bounds(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    min: Count = 1
    max: Count

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min > self.max:
            raise ValueError("min must not be above max")
        return self


class Resources(BaseModel):
    """What one replica asks of a Ray cluster."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    cpus: float = Field(0, ge=0)
    gpus: float = Field(0, ge=0)
    memory_gb: float = Field(0, ge=0)
    custom: dict[str, Annotated[float, Field(gt=0)]] = {}


class FleetSettings(BaseModel):
    replicas: dict[Pool, Count] = {}  # until `factdesk scale` says otherwise
    autoscale: dict[Pool, Bounds] = {}
    resources: dict[Pool | Literal["default"], Resources] = {}
    items_at_once: int = Field(6, ge=1, le=256)  # roles mostly wait, for a model or the database
    max_runs_per_user: int = Field(500, ge=1)
    max_runs: int = Field(5000, ge=1)

    ray_namespace: str = Field("factdesk", min_length=1)
    release: str = ""  # tells two builds of one version apart
    nats_replicas: int = Field(1, ge=1, le=5)
    nats_ca: Path | None = None
    nats_certificate: Path | None = None
    nats_key: Path | None = None

    log_format: Literal["text", "json"] = "text"
    traces_url: str = ""

    @field_validator("traces_url")
    @classmethod
    def _collector(cls, url: str) -> str:
        url = base_url(url)
        return url and url.removesuffix("/v1/traces") + "/v1/traces"

    @model_validator(mode="after")
    def _key_has_its_certificate(self) -> Self:
        if self.nats_key and not self.nats_certificate:
            raise BadInput("setting nats_certificate: nats_key needs it", code="bad_setting")
        return self

    def resources_of(self, pool: Pool) -> Resources:
        return self.resources.get(pool) or self.resources.get("default") or Resources()

    def replicas_of(self, pool: Pool, stored: int | None) -> int:
        """How many are wanted, given the count in the database, if there is one."""
        count, bounds = stored or self.replicas.get(pool, 1), self.autoscale.get(pool)
        return min(max(count, bounds.min), bounds.max) if bounds else count
