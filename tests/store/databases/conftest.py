from tests.gateway.services.administration.conftest import admin, author, editor, factdesk, office

__all__ = ["admin", "author", "editor", "factdesk", "office"]
