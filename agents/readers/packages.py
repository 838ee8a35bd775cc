"""Office files, EPUB and OFD are zip archives of XML parts that name one another."""

import posixpath
import zipfile
from dataclasses import dataclass
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element as Element


@dataclass(frozen=True, slots=True)
class Link:
    id: str
    role: str  # "styles", "chart"
    path: str


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def __contains__(self, path: str) -> bool:
        return path in self._archive.NameToInfo

    def read(self, path: str) -> bytes:
        return self._archive.read(path)

    def xml(self, path: str) -> Element:
        return parse_xml(self.read(path))

    def links(self, part: str) -> list[Link]:
        """The parts of an Office file that `part` refers to."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = (
            Link(
                link.get("Id", ""),
                link.get("Type", "").rpartition("/")[2],
                path_from(part, link.get("Target", "")),
            )
            for link in (self.xml(listing) if listing in self else ())
        )
        return [link for link in links if link.path in self]


def parse_xml(data: bytes) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True
    )
    return etree.fromstring(data, parser)


def path_from(part: str, target: str) -> str:
    joined = posixpath.join(posixpath.dirname(part), unquote(target.strip()))
    return posixpath.normpath(joined).lstrip("/")


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def link_id(element: Element, name: str = "id") -> str:
    """Its attribute r:`name`, whose namespace differs in strict and transitional files."""
    ending = f"relationships}}{name}"
    return next((str(value) for key, value in element.items() if str(key).endswith(ending)), "")
