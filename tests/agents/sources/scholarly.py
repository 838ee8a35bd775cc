"""Replies in the paper services' formats, about papers that do not exist."""

from html import escape

from tests.agents.readers.samples import pdf, write
from tests.agents.sources.stand_ins import Server


def work(id_, title, abstract="", *, doi=None, year=2022, pdf_url=None, **more):
    index = {}
    for at, word in enumerate(abstract.split()):
        index.setdefault(word, []).append(at)
    return {
        "id": f"https://openalex.org/{id_}",
        "doi": doi and f"https://doi.org/{doi}",
        "title": title,
        "publication_year": year,
        "authorships": [{"author": {"display_name": f"Group {id_}"}}],
        "primary_location": {"source": {"display_name": "Journal of Examples"}},
        "best_oa_location": pdf_url and {"pdf_url": pdf_url},
        "is_retracted": False,
        "abstract_inverted_index": dict(sorted(index.items())) or None,
        **more,
    }


def scholar(id_, title, abstract=None, *, doi=None, arxiv=None, year=2022, pdf_url=""):
    return {
        "paperId": id_,
        "title": title,
        "abstract": abstract,
        "year": year,
        "url": f"https://scholar.test/{id_}",
        "authors": [{"name": f"Group {id_}"}],
        "externalIds": {"DOI": doi, "ArXiv": arxiv},
        "citationCount": None,
        "openAccessPdf": {"url": pdf_url},
    }


def entry(id_, title, abstract, *, pdf_url=None, comment=""):
    link = f'<link title="pdf" href="{pdf_url}"/>' if pdf_url else ""
    return (
        f"<entry><id>http://arxiv.org/abs/{id_}v2</id><title>{escape(title)}</title>"
        f"<summary>{escape(abstract)}</summary><published>2021-05-01T00:00:00Z</published>"
        f"<author><name>Group {id_}</name></author>{link}<a:comment>{comment}</a:comment></entry>"
    )


def feed(*entries, total=None):
    return (
        '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:a="http://arxiv.org/schemas/atom" '
        'xmlns:o="http://a9.com/-/spec/opensearch/1.1/">'
        f"<o:totalResults>{total or len(entries)}</o:totalResults>{''.join(entries)}</feed>"
    )


def paper_pdf(title, *lines):
    def draw(canvas):
        write(canvas, 72, 80, title, size=16)
        write(canvas, 72, 130, *lines)

    return pdf(draw)


class Scholarly(Server):
    """All three services; each finds nothing until it is given something."""

    def __init__(self, **options):
        super().__init__(**options)
        self.searched, self.filtered = [], {}
        self.routes |= {
            "/arxiv/query": feed(),
            "/s2/paper/search": {"total": 0, "offset": 0},
            "/openalex/works": self._works,
        }

    def calls_to(self, prefix):
        return [asked for asked in self.asked if asked.path.startswith(prefix)]

    def _works(self, asked):
        if "search" in asked.query:
            return {"results": self.searched}
        return {"results": self.filtered.get(asked.query["filter"], [])}
