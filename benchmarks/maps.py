"""What building a map costs, in CPU seconds: python -m benchmarks.maps FOLDER"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.collecting import MOST_DOCUMENTS
from factdesk.agents.maps.survey import sketch, survey
from factdesk.agents.readers.formats import read_document
from factdesk.contracts.sources import Source, SourceCard

REPEATS = 3
CITED = 6  # about as many sources as a quick report cites


def measure(
    name: str, draw: Callable[[MapBuilder, list[Source]], object], read: list[Source]
) -> None:
    seconds = []
    for _ in range(REPEATS):
        builder, started = MapBuilder("Map", "zh"), time.process_time()
        draw(builder, read)
        graph = builder.atlas().graph
        seconds.append(time.process_time() - started)
    characters = sum(len(source.document.text) for source in read)
    print(
        f"{name}: {len(read)} documents, {characters:,} characters, {len(graph.nodes)} nodes, "
        f"{len(graph.edges)} edges, {min(seconds):.3f} s"
    )


def main(folder: Path) -> None:
    read = []
    for path in sorted(folder.iterdir()):
        document = read_document(path.name, path.read_bytes())
        read.append(
            Source(SourceCard(path.name, path.name, "", "", about=document.about), document)
        )
    longest = sorted(read, key=lambda source: -len(source.document.text))[:CITED]
    copies = [
        replace(source, card=replace(source.card, id=f"{at}", name=f"{at}"))
        for at, source in enumerate((read * MOST_DOCUMENTS)[:MOST_DOCUMENTS])
    ]
    measure("a run's early snapshot", partial(sketch, finds={}), longest)
    measure("the longest", survey, longest)
    measure("the folder", survey, read)
    measure("the most, by copying", survey, copies)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
