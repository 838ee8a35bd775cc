"""Who may see what a review has kept. Asked at every read, since sharing can be withdrawn."""

from sqlalchemy import ColumnElement, Table, and_, exists, or_

from factdesk.contracts.people import User
from factdesk.store.libraries import shared_with
from factdesk.store.tables import documents, libraries, records, sources
from factdesk.store.users import may_see_records_of


def may_read_library(user: User) -> ColumnElement[bool]:
    return or_(libraries.c.owner_id == user.id, shared_with(user.id))


def may_read_document(user: User, id_: ColumnElement[str] | str) -> ColumnElement[bool]:
    """A document that was withdrawn from its library is gone, for its owner too."""
    return (
        exists()
        .where(documents.c.id == id_, libraries.c.id == documents.c.library_id)
        .where(sources.c.document_id == documents.c.id, sources.c.current, may_read_library(user))
        .correlate_except(documents, libraries, sources)
    )


def visible(user: User, table: Table) -> ColumnElement[bool]:
    """Selects the rows of a table with holders that the user may see."""
    held = table.c
    tests = [
        (id_, exists().where(records.c.id == id_, may_see_records_of(user, records.c.owner_id)))
        for id_ in (held.record_id, held.other_record_id)
    ]
    library = exists().where(libraries.c.id == held.library_id, may_read_library(user))
    return and_(
        *(or_(id_.is_(None), test.correlate_except(records)) for id_, test in tests),
        *(
            or_(id_.is_(None), may_read_document(user, id_))
            for id_ in (held.document_id, held.other_document_id)
        ),
        or_(held.library_id.is_(None), library.correlate_except(libraries)),
    )
