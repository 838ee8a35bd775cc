"""Whether a DrawingML shape hides what lies under it, on a slide or on a Word page."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass

from lxml.etree import _Element as Element

from factdesk.agents.readers.packages import link_id, local_name

_FILLS = ("noFill", "solidFill", "gradFill", "pattFill", "blipFill", "grpFill")
_ROUNDING = 1.0  # in EMU


@dataclass(frozen=True, slots=True)
class Box:
    """A rectangle that may be turned. A point is `x + y·i`, in EMU, with y downwards."""

    centre: complex
    width: float
    height: float
    turn: complex = 1  # of length 1

    @classmethod
    def at(cls, left: float, top: float, width: float, height: float, degrees: float = 0) -> "Box":
        centre = complex(left + width / 2, top + height / 2)
        return cls(centre, width, height, cmath.rect(1, math.radians(degrees)))

    def corners(self) -> list[complex]:
        across, down = self.width / 2, self.height / 2
        return [
            self.centre + complex(x, y) * self.turn
            for x in (-across, across)
            for y in (-down, down)
        ]


@dataclass(frozen=True, slots=True)
class Cover:
    box: Box
    radii: tuple[float, float] = (0, 0)  # of its corners, across and down

    def hides(self, other: Box) -> bool:
        """Every outline that counts as a cover is convex, so the corners decide."""
        return all(map(self._holds, other.corners()))

    def _holds(self, point: complex) -> bool:
        own = (point - self.box.centre) / self.box.turn
        past_x = abs(own.real) - self.box.width / 2 - _ROUNDING
        past_y = abs(own.imag) - self.box.height / 2 - _ROUNDING
        if past_x > 0 or past_y > 0:
            return False
        across, down = self.radii
        x, y = past_x + across, past_y + down
        return x <= 0 or y <= 0 or math.hypot(x / across, y / down) <= 1


def cover_of(shape: Element, box: Box, path_of: Callable[[str], str]) -> Cover | None:
    """None unless it is opaque. `path_of` gives the name of the part that a link leads to."""
    outline = shape.find("{*}spPr/{*}prstGeom")
    if outline is None or not _is_opaque(shape, path_of):
        return None
    match outline.get("prst"):
        case "rect" | "flowChartProcess":
            return Cover(box)
        case "ellipse":
            return Cover(box, (box.width / 2, box.height / 2))
        case "roundRect":
            setting = outline.find("{*}avLst/{*}gd")
            share = "" if setting is None else setting.get("fmla", "").removeprefix("val ")
            part = min(int(share) / 100_000, 0.5) if share.isdecimal() else 1 / 6
            radius = part * min(box.width, box.height)
            return Cover(box, (radius, radius))
    return None


def _is_opaque(shape: Element, path_of: Callable[[str], str]) -> bool:
    fill = shape.find("{*}blipFill")  # a picture's
    if fill is None:
        fill = next((f for f in shape.iterfind("{*}spPr/*") if local_name(f) in _FILLS), None)
    if fill is None:  # the theme's, which a new shape has
        fill = shape.find("{*}style/{*}fillRef")
        if fill is None or fill.get("idx") in ("0", "1000"):
            return False
    if (picture := fill.find("{*}blip")) is not None:
        # JPEG has no transparency, though an effect on the picture can give it some.
        is_plain = all(local_name(effect) == "extLst" for effect in picture)
        return is_plain and path_of(link_id(picture, "embed")).lower().endswith((".jpg", ".jpeg"))
    return local_name(fill) not in ("noFill", "blipFill", "grpFill") and all(
        each.get("val") in ("100000", "100%") for each in fill.iter("{*}alpha", "{*}alphaMod")
    )
