"""The database and how long things are kept."""

from pydantic import BaseModel, Field, SecretStr, field_validator

SHORTEST_SECRET = 32


class StorageSettings(BaseModel):
    # Days after a run has ended. None is for ever.
    keep_events_days: float | None = Field(None, gt=0, allow_inf_nan=False)
    keep_uncited_days: float | None = Field(None, gt=0, allow_inf_nan=False)
    keep_caches_days: float = Field(7, gt=0, allow_inf_nan=False)
    # Encrypts the keys that admins add. Earlier ones may follow it, after commas.
    secret_key: SecretStr | None = None

    @field_validator("secret_key")
    @classmethod
    def _cannot_be_guessed(cls, secret: SecretStr | None) -> SecretStr | None:
        if any(len(each) < SHORTEST_SECRET for each in _listed(secret)):
            raise ValueError(f"it must be at least {SHORTEST_SECRET} random characters")
        return secret

    @property
    def secrets(self) -> list[str]:
        return _listed(self.secret_key)


def _listed(secret: SecretStr | None) -> list[str]:
    return [each.strip() for each in secret.get_secret_value().split(",")] if secret else []
