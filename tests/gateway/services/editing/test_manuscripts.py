import pytest

from factdesk.agents.readers.formats import read_document
from factdesk.gateway.services.manuscripts import body_of

OPENING = "# Ferries\n\n## Service\n\nIt runs daily [1].\n\n"
REFERENCES = "## References\n\n1. Ferry Company. Annual Report 2024.\n\n"
APPENDIX = "## Appendix\n\nFares rose.\n"


@pytest.mark.parametrize(
    ("rest", "kept"), [(REFERENCES, []), (REFERENCES + APPENDIX, ["Appendix", "Fares rose."])]
)
def test_a_list_of_references_leaves_no_empty_section_behind(rest, kept):
    document = read_document("mine.md", (OPENING + rest).encode())
    texts = [document.text[block.start : block.end] for block in body_of(document)]
    assert texts == ["Service", "It runs daily [1].", *kept]
