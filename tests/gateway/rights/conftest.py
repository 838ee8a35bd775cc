from tests.gateway.services.administration.conftest import (
    admin,
    author,
    editor,
    factdesk,
    office,
    stranger,
)

__all__ = ["admin", "author", "editor", "factdesk", "office", "stranger"]
