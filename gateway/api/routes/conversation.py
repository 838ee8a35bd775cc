"""Follow-up conversation, one-off questions, and the basket."""

from litestar import delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from factdesk.contracts.people import User
from factdesk.contracts.report import Report
from factdesk.contracts.task import Material, Task
from factdesk.gateway.api.shapes import Body, Page
from factdesk.gateway.services.conversation import Exchange
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.materials import Basket, BasketItem
from factdesk.store.conversations import Message, SaidKind


class NewMessage(Body):
    text: str
    kind: SaidKind | None = None
    sentence_ids: tuple[str, ...] = ()


class Question(Body):
    question: str


@post("/records/{record_id:str}/messages", summary="Ask a follow-up question, or state a wish")
async def send_message(
    record_id: FromPath[str],
    data: JSONBody[NewMessage],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Message:
    return await desk.conversation.say(user, record_id, data.text, data.kind, data.sentence_ids)


@get("/records/{record_id:str}/messages", summary="The conversation, with its checked answers")
async def list_messages(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Page[Exchange]:
    return Page(await desk.conversation.history(user, record_id))


@post("/libraries/{library_id:str}/ask", summary="A cited answer, and no record", status_code=200)
async def ask_library(
    library_id: FromPath[str],
    data: JSONBody[Question],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Report:
    return await desk.conversation.ask_once(user, Task(data.question, library_ids=(library_id,)))


@post("/basket", summary="Collect a document or a passage for your next task")
async def add_to_basket(
    data: JSONBody[Material], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> BasketItem:
    return await Basket(desk.db).add(user, data)


@get("/basket", summary="What you have collected")
async def list_basket(desk: NamedDependency[Desk], user: NamedDependency[User]) -> Page[BasketItem]:
    return Page(await Basket(desk.db).items(user))


@delete("/basket/{item_id:str}", summary="Take one item out")
async def remove_from_basket(
    item_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await Basket(desk.db).remove(user, item_id)


@delete("/basket", summary="Empty the basket")
async def empty_basket(desk: NamedDependency[Desk], user: NamedDependency[User]) -> None:
    await Basket(desk.db).remove(user)


ROUTES = [
    send_message,
    list_messages,
    ask_library,
    add_to_basket,
    list_basket,
    remove_from_basket,
    empty_basket,
]
