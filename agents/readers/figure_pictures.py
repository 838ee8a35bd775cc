"""Cuts the figure that belongs to a caption out of its file. It runs in a reader's worker."""

import io
import zipfile
from itertools import takewhile

from lxml.etree import _Element as Element
from PIL import Image
from pypdfium2 import PdfiumError

from factdesk.agents.readers.figures import caption_label, is_note, side_of_figure
from factdesk.agents.readers.packages import Package
from factdesk.agents.readers.page_request import PageRequest
from factdesk.agents.readers.pdf.figure import figure_on_page
from factdesk.agents.readers.pictures import on_white

PIXELS = 1400  # at most, along the longer side
PNG_BYTES = 400_000  # a larger one is a photograph, which JPEG suits better

_EMBED = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}embed"
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF")
_LONGEST_LABEL = 12  # characters
_BETWEEN = 20  # pixels between pictures that stand side by side


def figure_of(data: bytes, request: PageRequest) -> bytes:
    """A PNG or JPEG file. Empty if no picture stands beside the caption."""
    try:
        is_word = data.startswith(b"PK")
        picture = _in_word(data, request.caption) if is_word else figure_on_page(data, request)
    except (OSError, ValueError, PdfiumError, Image.DecompressionBombError):  # as for WMF and EMF
        return b""
    if picture is None:
        return b""
    picture.thumbnail((PIXELS, PIXELS))
    saved = io.BytesIO()
    picture.save(saved, "PNG")
    if saved.tell() > PNG_BYTES:
        picture.save(saved := io.BytesIO(), "JPEG", quality=88)
    return saved.getvalue()


def _in_word(data: bytes, caption: str) -> Image.Image | None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        package = Package(archive)
        main = next(link.path for link in package.links("") if link.role == "officeDocument")
        paths = {link.id: link.path for link in package.links(main)}
        pictures = [
            _as_shown(blip, package.read(paths[id_]))
            for blip in _beside(package.xml(main), caption)
            if (id_ := blip.get(_EMBED, "")) in paths
        ]
    if not pictures:
        return None
    height = min(picture.height for picture in pictures)
    scaled = [
        each.resize((max(each.width * height // each.height, 1), height)) for each in pictures
    ]
    row = Image.new(
        "RGB", (sum(each.width + _BETWEEN for each in scaled) - _BETWEEN, height), "white"
    )
    left = 0
    for each in scaled:
        row.paste(each, (left, 0))
        left += each.width + _BETWEEN
    return row


def _beside(document: Element, caption: str) -> list[Element]:
    """The pictures in the caption's paragraph, or else in the one before or after it."""
    found = ((_text(each), _pictures(each)) for each in document.iter("{*}p"))
    paragraphs = [
        (text, pictures)
        for text, pictures in found
        if pictures or (text.strip() and not is_note(text))
    ]

    def turns(onwards: list[tuple[str, list[Element]]]) -> int:
        fits = (caption_label(text) if n % 2 else own for n, (text, own) in enumerate(onwards))
        return len(list(takewhile(bool, fits)))

    wanted = "".join(caption.split())
    for at, (text, own) in enumerate(paragraphs):
        # Word's own numbering, which is not in the paragraph, may have supplied the label.
        words = "".join(text.split())
        if not (words and (words.startswith(wanted) or 0 <= wanted.find(words) <= _LONGEST_LABEL)):
            continue
        if own:
            return own
        if side := side_of_figure(turns(paragraphs[:at][::-1]), turns(paragraphs[at + 1 :])):
            return paragraphs[at - 1 if side == "before" else at + 1][1]
    return []


def _text(paragraph: Element) -> str:
    return "".join(each.text or "" for each in paragraph.iter("{*}t"))


def _pictures(paragraph: Element) -> list[Element]:
    """Without those that were deleted with changes tracked, or are hidden."""
    return [
        blip
        for drawing in paragraph.iter("{*}drawing")
        if next(drawing.iterancestors("{*}del", "{*}moveFrom"), None) is None
        and all(each.get("hidden") not in ("1", "true") for each in drawing.iter("{*}docPr"))
        and all(run.find("{*}rPr/{*}vanish") is None for run in drawing.iterancestors("{*}r"))
        for blip in drawing.iter("{*}blip")
    ]


def _as_shown(blip: Element, data: bytes) -> Image.Image:
    """What its author cropped away is still in the file, and must stay unseen."""
    picture = on_white(Image.open(io.BytesIO(data), formats=_FORMATS)).convert("RGB")
    crop = next(blip.itersiblings("{*}srcRect"), None)
    if crop is None:
        return picture
    left, top, right, bottom = (max(int(crop.get(side, "0")), 0) / 100_000 for side in "ltrb")
    width, height = picture.size
    return picture.crop((width * left, height * top, width * (1 - right), height * (1 - bottom)))
