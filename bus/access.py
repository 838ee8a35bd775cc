"""How to reach NATS. It travels with each actor, so a worker node needs no file of its own."""

import ssl
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from factdesk.contracts.errors import SetupNeeded


@dataclass(frozen=True, repr=False)
class Access:
    url: str  # or several, with commas between them
    replicas: int = 1  # of the stream
    authorities: str = ""  # PEM; without it, the system's are trusted
    identity: str = ""  # PEM: a client's certificate and its key

    def options(self) -> dict[str, Any]:
        """For the client's `connect`. The first credentials named serve for every server."""
        servers = [part.strip() for part in self.url.split(",") if part.strip()]
        options: dict[str, Any] = {"servers": servers}
        try:
            urls = [urlsplit(each if "://" in each else f"nats://{each}") for each in servers]
            if not urls or not all(u.hostname and u.port != 0 for u in urls):
                raise ValueError
            if not {u.scheme for u in urls} <= {"nats", "tls", "ws", "wss"}:
                raise ValueError
        except ValueError:  # its text could hold the password
            raise SetupNeeded("nats_url must be like nats://user:password@host:4222") from None
        if named := next((url for url in urls if url.username), None):
            name = unquote(named.username or "")
            if named.password is None:
                options["token"] = name
            else:
                options |= {"user": name, "password": unquote(named.password)}
        if self.authorities or self.identity:
            options["tls"] = self._context()
        return options

    def _context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cadata=self.authorities or None)
        except (ssl.SSLError, TypeError, ValueError):
            raise SetupNeeded("nats_ca must name certificates in PEM form") from None
        if self.identity:
            with tempfile.TemporaryDirectory() as private:  # `ssl` reads a key only from a file
                path = Path(private, "identity.pem")
                path.write_text(self.identity)
                try:
                    context.load_cert_chain(path, password="")
                except ssl.SSLError:
                    raise SetupNeeded(
                        "nats_certificate and nats_key must name a certificate and its "
                        "unencrypted key, in PEM form"
                    ) from None
        return context
