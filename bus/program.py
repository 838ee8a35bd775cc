"""Finds nats-server on this machine, or fetches it once into the user's cache, without root."""

import hashlib
import io
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path
from urllib.request import getproxies

from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.network import proxy_for

NAME = "nats-server.exe" if sys.platform == "win32" else "nats-server"
RELEASE = "v2.10.24"
RELEASES_URL = "https://github.com/nats-io/nats-server/releases/download"
HOW_TO_INSTALL = (
    "install it with `apt install nats-server`, `brew install nats-server` or "
    "`conda install -c conda-forge nats-server`, or name the program in FACTDESK_NATS_SERVER"
)
FETCH_SECONDS = 300
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


class _NotFetched(Exception):
    pass


def find_program(cache: Path, named: Path | None = None) -> Path | None:
    if named:
        if not shutil.which(named):
            raise SetupNeeded(f"FACTDESK_NATS_SERVER names {named}, which is not a program")
        return named
    # Debian puts it in /usr/sbin, which is not on a user's PATH.
    folders = [os.environ.get("PATH", ""), "/usr/sbin", "/usr/local/sbin", str(cache / "bin")]
    found = shutil.which(NAME, path=os.pathsep.join(folders))
    return Path(found).absolute() if found else None


def fetch_program(cache: Path, releases_url: str = RELEASES_URL) -> Path:
    target = cache / "bin" / NAME
    target.parent.mkdir(parents=True, exist_ok=True)
    causes = []
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        for fetch in (_from_apt, lambda folder: _from_release(folder, releases_url)):
            try:
                program = fetch(Path(scratch))
            except _NotFetched as cause:
                causes.append(str(cause))
            else:
                program.chmod(0o755)
                return program.replace(target)  # whole or not at all
    raise SetupNeeded(
        f"nats-server is not installed and could not be fetched ({'; '.join(causes)}): "
        + HOW_TO_INSTALL,
        code="nats_missing",
    )


def _from_apt(folder: Path) -> Path:
    if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
        raise _NotFetched("no apt")
    try:
        _run(folder, "apt-get", "download", "nats-server")
    except _NotFetched:
        # A fresh machine has no package lists, and only root may update the system's.
        (folder / "lists" / "partial").mkdir(parents=True)
        own = ["-o", f"Dir::State::Lists={folder / 'lists'}", "-o", f"Dir::Cache={folder}"]
        _run(folder, "apt-get", *own, "update")
        _run(folder, "apt-get", *own, "download", "nats-server")
    for package in folder.glob("nats-server*.deb"):
        _run(folder, "dpkg-deb", "-x", package.name, "unpacked")
        for program in folder.glob(f"unpacked/usr/*bin/{NAME}"):
            return program
    raise _NotFetched("apt's package does not hold the program")


def _run(folder: Path, *command: str) -> None:
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, errors="replace", timeout=FETCH_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _NotFetched(f"{command[0]}: {error}") from error
    if done.returncode:
        raise _NotFetched(f"{command[0]}: {done.stderr.strip().rpartition(chr(10))[2]}")


def archive_name() -> str:
    system, machine = platform.system().lower(), platform.machine().lower()
    suffix = "zip" if system == "windows" else "tar.gz"
    return f"nats-server-{RELEASE}-{system}-{_ARCHITECTURES.get(machine, machine)}.{suffix}"


def _from_release(folder: Path, releases_url: str) -> Path:
    import httpx  # every start looks for the program, and few must fetch it

    name = archive_name()
    try:
        route = httpx.HTTPTransport(proxy=proxy_for(releases_url, getproxies()))
        with httpx.Client(transport=route, follow_redirects=True, timeout=FETCH_SECONDS) as client:
            sums = client.get(f"{releases_url}/{RELEASE}/SHA256SUMS").raise_for_status().text
            archive = client.get(f"{releases_url}/{RELEASE}/{name}").raise_for_status().content
    except (httpx.HTTPError, ValueError) as error:
        raise _NotFetched(f"the makers' release: {str(error).partition(chr(10))[0]}") from error
    if [hashlib.sha256(archive).hexdigest(), name] not in map(str.split, sums.splitlines()):
        raise _NotFetched(f"{name} does not match its published checksum")
    member = f"{name.removesuffix('.zip').removesuffix('.tar.gz')}/{NAME}"
    try:
        (folder / NAME).write_bytes(_unpacked(archive, member, is_zip=name.endswith(".zip")))
    except (KeyError, tarfile.TarError, zipfile.BadZipFile) as error:
        raise _NotFetched(f"{name} does not hold the program") from error
    return folder / NAME


def _unpacked(archive: bytes, member: str, *, is_zip: bool) -> bytes:
    if is_zip:
        with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
            return zipped.read(member)
    with tarfile.open(fileobj=io.BytesIO(archive)) as packed:
        if file := packed.extractfile(member):
            return file.read()
    raise KeyError(member)
