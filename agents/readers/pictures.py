"""Photographs and scans of pages."""

import io

from PIL import Image, ImageOps, ImageSequence

from factdesk.agents.readers.extras import check_ocr
from factdesk.agents.readers.pdf.flow import pieces_of
from factdesk.agents.readers.pdf.ocr import recognise
from factdesk.agents.readers.pieces import Extract


def extract(data: bytes) -> Extract:
    with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "TIFF")) as file:
        check_ocr(getattr(file, "n_frames", 1))
        pages = [
            recognise(on_white(ImageOps.exif_transpose(frame)), number)
            for number, frame in enumerate(ImageSequence.Iterator(file), 1)
        ]
    return Extract(pieces_of(pages))


def on_white(picture: Image.Image) -> Image.Image:
    """What is transparent would otherwise turn black, like the text."""
    if not picture.has_transparency_data:
        return picture
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
