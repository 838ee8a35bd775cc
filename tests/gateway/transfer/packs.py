"""Takes a pack apart and puts it together again, with digests that agree, as a forger could."""

import io
import json
import zipfile

from factdesk.contracts.package import package_digest
from factdesk.gateway.transfer import format as pf
from factdesk.gateway.transfer.packing import zip_of


def files_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


class Opened:
    """The first chronicle, its last version's content, and its sources' structures, as JSON."""

    def __init__(self, data):
        self.files = files_of(data)
        manifest = json.loads(self.files.pop(pf.MANIFEST))
        self.others = manifest["others"]
        self.record = json.loads(self.files.pop(manifest["record"]))
        self.content = json.loads(self.files.pop(self.record["versions"][-1]["file"]))
        names = [snapshot["structure"] for snapshot in self.record["snapshots"]]
        self.structures = [json.loads(self.files[name]) for name in names]
        self.files = {name: data for name, data in self.files.items() if name not in names}

    @property
    def sentences(self):
        sections = self.content["outputs"]["draft"]["sections"]
        return [sentence for section in sections for sentence in section["sentences"]]

    def sealed(self):
        files = dict(self.files)

        def add(folder, value):
            data = json.dumps(value).encode()
            files[pf.name_of(folder, data)] = data
            return pf.name_of(folder, data)

        last = self.record["versions"][-1]
        old, last["file"] = last["digest"], add("packages", self.content)
        last["digest"] = package_digest(last["version"], last["parent"], self.content)
        for decision in self.record["decisions"]:
            if decision["package_digest"] == old:
                decision["package_digest"] = last["digest"]
        for snapshot, structure in zip(self.record["snapshots"], self.structures, strict=True):
            snapshot["structure"] = add("structures", structure)
        return zip_of(files, [add("records", self.record), *self.others])
