"""The files of an archive, or an e-mail's attachments, follow one another in one document."""

from msgspec.structs import replace

from factdesk.agents.readers.limits import check_characters
from factdesk.contracts.documents import Block, Document, Locator
from factdesk.contracts.failures import failure


def with_enclosed(outer: Document, enclosed: list[tuple[str, Document]]) -> Document:
    """Each stands under its name and title, so that a quote from it shows whose it is."""
    texts = [outer.text] if outer.text else []
    blocks, tables, skipped = list(outer.blocks), list(outer.tables), list(outer.skipped)
    start = len(outer.text) + len(texts)
    for name, inner in enclosed:
        path = tuple(filter(None, (name, inner.about.title)))
        blocks.append(Block(start, start + len(name), "heading", Locator(headings=(name,))))
        start += len(name) + 1
        blocks += [
            replace(
                block,
                start=block.start + start,
                end=block.end + start,
                locator=replace(block.locator, headings=path + block.locator.headings),
            )
            for block in inner.blocks
        ]
        for table in inner.tables:
            rows = (replace(r, start=r.start + start, end=r.end + start) for r in table.rows)
            tables.append(replace(table, rows=tuple(rows)))
        skipped += [failure("file.within", name=name, cause=part) for part in inner.skipped]
        texts += [name, inner.text]
        start += len(inner.text) + 1
        check_characters(start)
    return Document(
        "\n".join(texts), tuple(blocks), outer.about, outer.guide, tuple(skipped), tuple(tables)
    )
