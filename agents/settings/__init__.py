"""Settings, from `FACTDESK_…` variables or from `factdesk.toml` in the data folder."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from factdesk.agents.settings.fleet import FleetSettings
from factdesk.agents.settings.forms import LISTED
from factdesk.agents.settings.language_models import LanguageModelSettings
from factdesk.agents.settings.local_models import LocalModelSettings
from factdesk.agents.settings.maps import MapSettings
from factdesk.agents.settings.outside_sources import OutsideSourceSettings
from factdesk.agents.settings.storage import StorageSettings
from factdesk.agents.settings.story import StorySettings
from factdesk.contracts.errors import BadInput

FILE_NAME = "factdesk.toml"


class Settings(
    BaseSettings,
    LanguageModelSettings,
    LocalModelSettings,
    OutsideSourceSettings,
    MapSettings,
    StorySettings,
    FleetSettings,
    StorageSettings,
):
    model_config = SettingsConfigDict(
        env_prefix="FACTDESK_", env_nested_delimiter="__", env_ignore_empty=True, frozen=True
    )

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("factdesk"))
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("factdesk"))
    database_url: SecretStr | None = None
    nats_url: SecretStr | None = None
    nats_server: Path | None = None
    cors_origins: Annotated[tuple[str, ...], NoDecode, LISTED] = ()
    requests_per_second: float = Field(100, ge=1)

    judge_url: str = ""
    judge_model: str = ""
    judge_key: SecretStr | None = None

    rework_rounds: int = Field(2, ge=0, le=10)
    attempts: int = Field(4, ge=1, le=20)
    lease_seconds: float = Field(15, ge=2)
    step_seconds: float = Field(1800, ge=1)

    @field_validator("home", "cache", "nats_server", "models_dir")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @field_validator("cors_origins")
    @classmethod
    def _as_browsers_send_them(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(origin.rstrip("/") for origin in origins)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """The file's values arrive as arguments, and the environment overrides them."""
        return env_settings, init_settings

    @property
    def database(self) -> str | Path:
        """A URL, or the embedded database's file."""
        url = self.database_url
        return url.get_secret_value() if url else self.home / "factdesk.db"


def load_settings() -> Settings:
    try:
        named = os.environ.get("FACTDESK_CONFIG")
        path = Path(named) if named else Settings().home / FILE_NAME
        return Settings(**(_read(path) if named or path.is_file() else {}))
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        problem = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise BadInput(f"setting {name}: {problem}", code="bad_setting") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot read settings from {path}: {error}", code="bad_setting") from None
    return {name.lower().removeprefix("factdesk_"): value for name, value in values.items()}
