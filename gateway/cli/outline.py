"""`factdesk outline`."""

from pathlib import Path

import click

from factdesk.contracts.values import one_line
from factdesk.gateway.cli.local import at_desk
from factdesk.gateway.cli.options import record_argument
from factdesk.gateway.cli.outputs import check_outs, out_option


@click.command("outline")
@record_argument
@click.option("--approve", is_flag=True, help="Write the report from it.")
@click.option("--without", multiple=True, metavar="ID", help="Leave this claim or section out.")
@out_option
def command(
    record_id: str, approve: bool, without: tuple[str, ...], outs: tuple[Path, ...]
) -> None:
    """Show the outline that `research --approve-outline` holds, or approve it."""
    from factdesk.gateway.cli.running import Session, in_session
    from factdesk.gateway.services.authoring import ApprovedSection

    check_outs(outs)
    held = at_desk(lambda desk, user: desk.authoring.held_outline(user, record_id))
    claims = {claim.id: claim.text for claim in held.claims}
    if strangers := set(without) - claims.keys() - {s.id for s in held.outline.sections}:
        raise click.UsageError(f"the outline has no claim or section {min(strangers)}")
    sections = [s.only(set(s.claim_ids) - set(without)) for s in held.outline.sections]
    sections = [section for section in sections if section.id not in without]

    async def work(session: Session) -> None:
        approved = [ApprovedSection(s.id, claim_ids=s.claim_ids) for s in sections]
        run_id = await session.desk.authoring.approve_outline(session.user, record_id, approved)
        await session.follow(record_id, run_id)
        await session.deliver(record_id, outs)

    if approve:
        in_session(work)
        return
    for section in sections:
        click.echo(f"{section.id}  {one_line(section.title)}")
        for id_ in section.claim_ids:
            click.echo(f"  {id_}  {one_line(claims[id_])}")
