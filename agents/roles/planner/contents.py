"""What a planning model is shown of the libraries: titles, and the headings of a few documents."""

from factdesk.agents.reading.library import Library
from factdesk.agents.reading.question import understand
from factdesk.agents.reading.scope import scope_of
from factdesk.contracts.reliance import goes_outside
from factdesk.contracts.task import Task
from factdesk.store.search.index import SearchIndex

MOST_TITLES = 20
MOST_OUTLINES = 3
MOST_HEADINGS = 120  # of them all
LONGEST_LABEL = 60  # characters


async def contents_of(task: Task, index: SearchIndex | None) -> dict[str, list[str]]:
    """Nothing for a task that searches outside, since its plan's words are sent there."""
    if index is None or goes_outside(task):
        return {}
    async with index.open(task.library_ids) as collection:
        if not len(library := Library(collection)):
            return {}
        documents = (await scope_of(understand(task.question, library.origins), library)).documents
        contents = {}
        for document in documents[:MOST_TITLES]:
            spots = await library.read(document) if len(documents) <= MOST_OUTLINES else []
            headings = list(dict.fromkeys(s.heading[:LONGEST_LABEL] for s in spots if s.heading))
            evenly = headings[:: len(headings) * len(documents) // MOST_HEADINGS + 1]
            name = library.origins[document].label or collection.layout.names[document]
            contents[name[:LONGEST_LABEL]] = evenly
    return contents
