"""The text alone, to read out or send on. It drops the references, and never a warning."""

from dataclasses import replace
from functools import cached_property

from factdesk.gateway.render import elements as el
from factdesk.gateway.render.layout import Layout
from factdesk.gateway.render.notice import is_settled
from factdesk.gateway.render.sections import JUDGEMENT_SIGN

_KEPT = ("conflicts", "open_items", "overrides")  # the text and the notice refer to these


class CleanCopy(Layout):
    @property
    def opening(self) -> tuple[el.Element, ...]:
        return () if is_settled(self.report) else super().opening

    @cached_property
    def sections(self) -> tuple[el.Part, ...]:
        return tuple(map(_part, super().sections))

    @cached_property
    def closing(self) -> dict[str, el.Part]:
        parts = super().closing
        kept = {id_: _part(part) for id_, part in parts.items() if id_ in _KEPT}
        # A report that states nothing has only its limitations to say why.
        says_nothing = not any(s.kind == "claim" for s in self.report.sentences())
        return kept | {id_: p for id_, p in parts.items() if id_ == "limitations" and says_nothing}

    @property
    def digest(self) -> el.Paragraph:
        told = el.Text(self.say("clean_copy") + self.say("space"))
        return replace(super().digest, line=(told, *super().digest.line))


def _part(part: el.Part) -> el.Part:
    return replace(part, elements=tuple(map(_element, part.elements)))


def _element(element: el.Element) -> el.Element:
    match element:
        case el.Paragraph(line):
            return replace(element, line=_line(line))
        case el.Items(lines):
            return replace(element, lines=tuple(map(_line, lines)))
        case el.Table(rows):
            return replace(element, rows=tuple(tuple(map(_line, row)) for row in rows))
        case el.Figure(_, caption):
            return replace(element, caption=_line(caption))
        case el.Code(_, source):
            return replace(element, source=_line(source))
        case el.Sides(sides):
            return el.Sides(tuple(replace(s, statement=_statement(s.statement)) for s in sides))
    return element


def _line(line: el.Line) -> el.Line:
    unmarked = (part for part in line if not isinstance(part, el.Mark))
    return tuple(_statement(part) if isinstance(part, el.Statement) else part for part in unmarked)


def _statement(statement: el.Statement) -> el.Statement:
    return replace(statement, mark=None, aside=statement.aside.removesuffix(JUDGEMENT_SIGN))
