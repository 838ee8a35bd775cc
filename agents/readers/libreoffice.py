"""Older office formats, which LibreOffice turns into ones that are read."""

import subprocess
import tempfile
from pathlib import Path

from factdesk.agents.readers.extras import INSTALL_LIBREOFFICE, find_libreoffice
from factdesk.agents.readers.limits import MAX_SECONDS
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import failure

# A document can link to pictures on the web or on this machine, and can hold macros.
_SETTINGS = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks" oor:op="fuse"><value>true</value></prop>
<prop oor:name="DisableActiveContent" oor:op="fuse"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution" oor:op="fuse"><value>true</value></prop>
</item>
</oor:items>
"""
_COMPONENTS = {".docx": "Writer", ".xlsx": "Calc", ".pptx": "Impress"}


def convert(data: bytes, suffix: str, target: str) -> bytes:
    """`data`, a file of type `suffix`, as one of type `target`: .docx, .xlsx or .pptx."""
    program = find_libreoffice()
    if program is None:
        raise Unreadable(
            failure(
                "file.needs_libreoffice", suffix=suffix, target=target, detail=INSTALL_LIBREOFFICE
            ),
            code="needs_libreoffice",
        )
    with tempfile.TemporaryDirectory(prefix="factdesk-") as name:
        folder = Path(name)
        # With a profile of its own it runs beside the user's LibreOffice, and beside other workers.
        (folder / "profile/user").mkdir(parents=True)
        (folder / "profile/user/registrymodifications.xcu").write_text(_SETTINGS)
        source, result = folder / f"file{suffix}", folder / f"out/file{target}"
        source.write_bytes(data)
        command = [program, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
        command += ["--convert-to", target[1:], "--outdir", str(result.parent), str(source)]
        subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=MAX_SECONDS, check=False
        )
        if not result.exists():
            raise Unreadable(
                failure("file.libreoffice_failed", component=_COMPONENTS[target]),
                code="damaged_file",
            )
        return result.read_bytes()
