"""Rules on a package, once its every quote has been found in the stored snapshot."""

from factdesk.agents.ports import SourceLoader
from factdesk.contracts.errors import ContractBreach
from factdesk.contracts.gate import rule
from factdesk.contracts.orders import GateRequest, Ruled


async def give_ruling(request: GateRequest, loader: SourceLoader) -> Ruled:
    content = request.package.content
    citations = {citation for claim in content.ledger for citation in claim.citations}
    for conflict in content.unknowns.conflicts:
        citations.update(citation for side in conflict.sides for citation in side.citations)
    for citation in citations:
        source = await loader.source(citation.source_id)
        stored = source.document.text[citation.start : citation.end]
        if not stored or stored != citation.quote:
            raise ContractBreach(f"a quote is not in {source.card.name} where it is cited")
    return Ruled(rule(request.package, request.decisions))
