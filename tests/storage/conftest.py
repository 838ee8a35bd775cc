from tests.keeping.conftest import admin, author, editor, factdesk, office

__all__ = ["admin", "author", "editor", "factdesk", "office"]
