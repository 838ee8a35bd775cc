"""The shapes of a slide that a later shape covers."""

from collections.abc import Iterable, Iterator
from typing import Any

from lxml.etree import _Element as Element
from pptx.shapes.group import GroupShape

from factdesk.agents.readers.covers import Box, Cover, cover_of
from factdesk.agents.readers.limits import check_nesting

_MOST_COVERS = 100  # on one slide


def covered_shapes(slide: Any) -> list[Any]:
    """An animation may move a shape, so one that has any neither covers nor is covered."""
    moving = {each.get("spid") for each in slide.element.iterfind("{*}timing//{*}spTgt")}

    def path_of(link: str) -> str:
        return str(slide.part.rels[link].target_ref) if link in slide.part.rels else ""

    covers: list[Cover] = []
    covered = []
    for shape, box in reversed(list(_placed(slide.shapes, moving, 0))):
        if any(cover.hides(box) for cover in covers):
            covered.append(shape)
        elif len(covers) < _MOST_COVERS and (cover := cover_of(shape.element, box, path_of)):
            covers.append(cover)
    return covered


def _placed(shapes: Iterable[Any], moving: set[str], depth: int) -> Iterator[tuple[Any, Box]]:
    """From back to front, with the shapes of a group in its place."""
    check_nesting(depth)
    for shape in shapes:
        own = shape.element.find("*/{*}cNvPr")
        edges = shape.left, shape.top, shape.width, shape.height
        if own is None or own.get("id") in moving or own.get("hidden") == "1" or None in edges:
            continue
        frame = shape.element.find("*/{*}xfrm")
        box = Box.at(*edges, 0 if frame is None else int(frame.get("rot", 0)) / 60_000)
        if not isinstance(shape, GroupShape):
            yield shape, box
        elif frame is not None:
            yield from _in_group(_placed(shape.shapes, moving, depth + 1), frame, box)


def _in_group(
    members: Iterable[tuple[Any, Box]], frame: Element, group: Box
) -> Iterator[tuple[Any, Box]]:
    """A group has coordinates of its own, which are stretched, flipped and turned with it."""
    corner, size = frame.find("{*}chOff"), frame.find("{*}chExt")
    if corner is None or size is None:
        return
    inner = Box.at(
        *(int(corner.get(n, 0)) for n in "xy"), *(int(size.get(f"c{n}", 0)) for n in "xy")
    )
    across = group.width / (inner.width or 1) * (-1 if frame.get("flipH") == "1" else 1)
    down = group.height / (inner.height or 1) * (-1 if frame.get("flipV") == "1" else 1)
    for shape, box in members:
        offset = box.centre - inner.centre
        centre = group.centre + complex(offset.real * across, offset.imag * down) * group.turn
        is_upright = abs(box.turn.real) >= abs(box.turn.imag)
        wider, taller = map(abs, (across, down) if is_upright else (down, across))
        turn = box.turn if across * down > 0 else box.turn.conjugate()
        yield shape, Box(centre, box.width * wider, box.height * taller, turn * group.turn)
