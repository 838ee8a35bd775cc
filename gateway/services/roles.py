"""The role contracts, as people read them."""

from factdesk.contracts.roles import CONTRACTS, RoleContract, RoleStep
from factdesk.contracts.states import Role
from factdesk.contracts.values import Value


class StepView(Value, frozen=True):
    step: str
    gets: str  # the request's type
    owns: str  # the only type of result that is taken from it
    check: str | None  # what a result must pass, or it is refused


class RoleView(Value, frozen=True):
    id: Role
    objective: str
    input_version: int
    steps: tuple[StepView, ...]
    forbidden: tuple[str, ...]
    stops: str
    hands_to: Role | None


def role_views() -> list[RoleView]:
    return [_role(contract) for contract in CONTRACTS.values()]


def _role(contract: RoleContract) -> RoleView:
    return RoleView(
        contract.id,
        contract.objective,
        contract.input_version,
        tuple(map(_step, contract.steps)),
        contract.forbidden,
        contract.stops,
        contract.hands_to,
    )


def _step(step: RoleStep) -> StepView:
    check = step.check.__name__.replace("_", " ") if step.check else None
    return StepView(step.step, step.gets.__name__, step.owns.__name__, check)
