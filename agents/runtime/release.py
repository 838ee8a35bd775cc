"""What an actor is started with, and the digest that tells when it has to be replaced."""

import json
from importlib.metadata import version
from pathlib import Path

from pydantic import SecretStr

from factdesk.agents.settings import Settings
from factdesk.bus.access import Access
from factdesk.bus.messages import SCHEMA
from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.values import text_digest

# No actor reads these, so gateways may differ in them and a change replaces nothing.
_GATEWAYS_OWN = {
    *("home", "cache", "cors_origins", "replicas", "autoscale", "max_runs", "max_runs_per_user"),
    *("nats_server", "nats_replicas", "nats_ca", "nats_certificate", "nats_key"),
    *("requests_per_second", "keep_events_days", "keep_uncited_days"),
}


def build() -> str:
    """Of the code that this process runs."""
    return f"{version('factdesk')} (schema {SCHEMA})"


def release_of(settings: Settings, access: Access) -> str:
    used = settings.model_dump(exclude=_GATEWAYS_OWN)
    whole = (build(), used, settings.database, access.url, access.authorities, access.identity)
    # Unsorted, since order has a meaning: the first language model listed is the default.
    return text_digest(json.dumps(whole, default=_plain))[:8]


def outside_nats(settings: Settings) -> Access | None:
    if not settings.nats_url:
        return None
    identity = _pem(settings.nats_certificate) + _pem(settings.nats_key)
    url = settings.nats_url.get_secret_value()
    access = Access(url, settings.nats_replicas, _pem(settings.nats_ca), identity)
    access.options()  # a mistake is told here, once, and not by every actor
    return access


def _pem(path: Path | None) -> str:
    try:
        return path.expanduser().read_text("ascii", errors="ignore") + "\n" if path else ""
    except OSError as error:
        raise SetupNeeded(f"cannot read {path}, for NATS: {error.strerror}") from None


def _plain(value: object) -> object:
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    return sorted(map(str, value)) if isinstance(value, set | frozenset) else str(value)
