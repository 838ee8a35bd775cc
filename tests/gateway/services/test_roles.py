from click.testing import CliRunner

from factdesk.contracts.roles import ROLES
from factdesk.gateway.cli.roles import command
from tests.gateway.services.administration.office import open_office


async def test_every_user_can_read_the_contracts(tmp_path):
    async with open_office(tmp_path) as office:
        assert (await office.http.get("/api/v1/roles")).status_code == 401
        shown = (await (await office.hire("researcher-1")).get("/roles"))["items"]
    assert [role["id"] for role in shown] == list(ROLES)
    writer = shown[ROLES.index("writer")]
    assert writer["steps"] == [
        {
            "step": "write",
            "gets": "WriteRequest",
            "owns": "Written",
            "check": "section cites its claims",
        }
    ]
    assert ("close a finding" in writer["forbidden"], writer["hands_to"]) == (True, "supervisor")
    printed = CliRunner().invoke(command).stdout
    for role in shown:
        assert all(
            each in printed for each in (role["objective"], role["stops"], *role["forbidden"])
        )
