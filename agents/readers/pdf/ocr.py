"""Text recognised in a picture of a page, by the `ocr` extra."""

import importlib.resources
import os
from functools import cache
from statistics import median
from typing import Any

from PIL.Image import Image

from factdesk.agents.readers.extras import OCR_COMMAND
from factdesk.agents.readers.pdf.geometry import Page, Run
from factdesk.agents.readers.wrapping import columns
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import failure

PIXELS = 2000  # along the longer side
_POINTS = 842  # the same side of an A4 page
_LEGIBLE, _UPRIGHT = 0.3, 0.9  # confidence of a line that is kept, and of a page the right way up
_Line = tuple[str, list[tuple[float, float]]]  # text, and corners clockwise from the top left


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reports to its maker unless told so
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()  # the same for Windows
    # Given no paths, RapidOCR downloads whatever model it misses. These come in its wheel.
    files = list((importlib.resources.files("rapidocr") / "models").iterdir())
    settings: dict[str, object] = {"Global.log_level": "error"}
    for stage in ("Det", "Cls", "Rec"):
        models = sorted(str(file) for file in files if f"_{stage.lower()}_" in file.name)
        if not models:
            raise Unreadable(
                failure("file.ocr_models_missing", command=OCR_COMMAND), code="needs_ocr"
            )
        settings[f"{stage}.model_path"] = models[0]
    settings["EngineConfig.onnxruntime.intra_op_num_threads"] = 1  # the server needs the rest
    return RapidOCR(params=settings)


def recognise(picture: Image, number: int) -> Page:
    picture = picture.convert("RGB")
    picture.thumbnail((PIXELS, PIXELS))
    lines, confidence = _read(picture)
    if (
        sum(box[3][1] - box[0][1] > 2 * (box[1][0] - box[0][0]) for _, box in lines)
        > len(lines) / 2
    ):
        picture = picture.rotate(90, expand=True)
        lines, confidence = _read(picture)
    if lines and confidence < _UPRIGHT:
        turned, other = _read(picture.rotate(180))
        lines = turned if other > confidence else lines
    scale = _POINTS / max(picture.size)
    return Page(number, picture.width * scale, picture.height * scale, _runs(lines), ocr=True)


def _read(picture: Image) -> tuple[list[_Line], float]:
    # RapidOCR's own test for upside-down lines turns over some that were upright.
    found = _engine()(picture, use_cls=False, text_score=0.0)
    if not getattr(found, "txts", None):
        return [], 0.0
    scale = _POINTS / max(picture.size)
    lines = [
        (text.strip(), [(float(x) * scale, float(y) * scale) for x, y in box])
        for text, box, score in zip(found.txts, found.boxes, found.scores, strict=True)
        if text.strip() and score >= _LEGIBLE
    ]
    return lines, float(median(found.scores))


def _runs(lines: list[_Line]) -> list[Run]:
    if not lines:
        return []
    heights = [box[3][1] - box[0][1] for _, box in lines]
    # A box's height varies with the letters in it, so only a much taller one is larger type.
    usual = median(heights)
    em = median(2.1 * (box[1][0] - box[0][0]) / columns(text) for text, box in lines)
    widest = sorted((box for _, box in lines), key=lambda box: box[0][0] - box[1][0])[:9]
    slope = median((box[1][1] - box[0][1]) / max(box[1][0] - box[0][0], 1) for box in widest)
    runs = []
    for (text, box), height in zip(lines, heights, strict=True):
        size = round(max(em * height / usual if height > 1.25 * usual else em, 1), 1)
        x, y = (sum(corner[axis] for corner in box) / 4 for axis in (0, 1))
        shift = slope * y  # a page scanned askew is set straight
        runs.append(Run(text, box[0][0] + shift, box[1][0] + shift, y - slope * x + size / 3, size))
    return runs
