"""A connection to JetStream that outlives outages, and the loss of the server's files."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import msgspec
import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import JetStreamContext
from nats.js.api import AckPolicy, ConsumerConfig, RetentionPolicy, StreamConfig
from nats.js.errors import NotFoundError

from factdesk.bus import messages
from factdesk.bus.access import Access
from factdesk.bus.messages import Handoff
from factdesk.contracts.errors import TryLater
from factdesk.contracts.roles import ROLES
from factdesk.contracts.states import Role

log = logging.getLogger(__name__)

REQUEST_SECONDS = 3
FETCH_SECONDS = 2
# A message is acknowledged once its lease is in the database; from there the lease guards the work.
ACK_SECONDS = 10
LEFT_SECONDS = 1  # until a message that one worker cannot read is offered again
PING_SECONDS = 10  # three without an answer tell that a server has vanished
RECONNECT_SECONDS = 1
CANCEL_AGAIN_SECONDS = 0.05


class BusDown(TryLater):
    code = "bus_down"


class Bus:
    def __init__(self, access: Access | str, fetch_seconds: float | None = None) -> None:
        """A worker that must leave first waits out its `fetch_seconds`."""
        self._fetch_seconds = fetch_seconds or FETCH_SECONDS
        self._access = Access(access) if isinstance(access, str) else access
        self._client = Client()
        self._jetstream = self._client.jetstream(timeout=REQUEST_SECONDS)
        self._queues: dict[Role, JetStreamContext.PullSubscription] = {}
        self.last_error = ""
        self.on_change: Callable[[], None] = lambda: None  # the connection is made or lost
        self._has_consumer: set[Role] = set()  # as seen since the connection was last made
        self._listeners: dict[str, Callable[[], None]] = {}
        self._up, self._closed = asyncio.Event(), asyncio.Event()

    @property
    def is_up(self) -> bool:
        return self._client.is_connected

    async def connect(self) -> None:
        """Returns once connected, however long that takes, and reconnects without limit."""
        trying = asyncio.create_task(
            self._client.connect(
                **self._access.options(),
                name="factdesk",
                max_reconnect_attempts=-1,
                reconnect_time_wait=RECONNECT_SECONDS,
                ping_interval=PING_SECONDS,
                error_cb=self._note_error,
                disconnected_cb=self._note_change,
                reconnected_cb=self._note_change,
                closed_cb=self._note_change,
            )
        )
        try:
            await asyncio.shield(trying)
        finally:
            while trying.cancel():  # its loop may swallow one, and would then try for ever
                await asyncio.wait([trying], timeout=CANCEL_AGAIN_SECONDS)
        if self._listeners:
            with suppress(BusDown), self._outages():
                await self._client.subscribe(messages.signal_subject("*"), cb=self._hear)
        await self._note_change()

    async def stay_connected(self) -> None:
        """For ever. The client gives up on a server that sends an error, so a new one is made."""
        while True:
            await self.connect()
            while not self._client.is_closed:
                await self._closed.wait()
                self._closed.clear()
            await asyncio.sleep(RECONNECT_SECONDS)
            self._client, self._queues = Client(), {}
            self._jetstream = self._client.jetstream(timeout=REQUEST_SECONDS)

    async def pause(self, seconds: float) -> None:
        """After BusDown. If the connection was away, its return cuts this short."""
        if self.is_up:
            await asyncio.sleep(seconds)
            return
        self._up.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._up.wait()

    def on_signal(self, name: str, listener: Callable[[], None]) -> None:
        """Before `connect`."""
        self._listeners[messages.signal_subject(name)] = listener

    async def signal(self, name: str) -> None:
        with self._outages():
            await self._client.publish(messages.signal_subject(name))

    async def close(self) -> None:
        if self._client.is_connected or self._client.is_reconnecting:
            with suppress(nats.errors.Error, OSError):
                await self._client.close()

    async def prepare(self) -> None:
        """Makes the stream and each role's durable consumer, where they are missing."""
        with self._outages():
            try:
                stream = (await self._jetstream.stream_info(messages.STREAM)).config
            except NotFoundError:
                await self._jetstream.add_stream(
                    StreamConfig(
                        name=messages.STREAM,
                        subjects=[messages.ALL_SUBJECTS],
                        retention=RetentionPolicy.WORK_QUEUE,
                        num_replicas=self._access.replicas,
                    )
                )
            else:
                # Never fewer, or gateways that differ in this would undo each other's change.
                if (stream.num_replicas or 1) < self._access.replicas:
                    stream.num_replicas = self._access.replicas
                    await self._jetstream.update_stream(stream)
            known = {c.name for c in await self._jetstream.consumers_info(messages.STREAM)}
            for role in ROLES:
                if role not in known:
                    config = ConsumerConfig(
                        durable_name=role,
                        filter_subject=messages.subject_of(role),
                        ack_policy=AckPolicy.EXPLICIT,
                        ack_wait=ACK_SECONDS,
                    )
                    await self._jetstream.add_consumer(messages.STREAM, config)

    async def publish(self, role: Role, handoff: Handoff) -> None:
        with self._outages():
            await self._jetstream.publish(messages.subject_of(role), messages.encode(handoff))

    async def receive(self, role: Role) -> "Delivery | None":
        """The role's next message, or None after a short wait."""
        with self._outages():
            if role not in self._has_consumer:  # a fetch from none would get no answer at all
                await self._jetstream.consumer_info(messages.STREAM, role)
                self._has_consumer.add(role)
            if role not in self._queues:
                self._queues[role] = await self._jetstream.pull_subscribe_bind(
                    role, messages.STREAM
                )
            try:
                [message] = await self._queues[role].fetch(1, timeout=self._fetch_seconds)
            except TimeoutError:
                return None
            try:
                if handoff := messages.decode(message.data):
                    return Delivery(handoff, message)
                await message.nak(LEFT_SECONDS)
            except msgspec.DecodeError as error:
                log.warning("dropped a message that is no hand-off: %s", error)
                await message.term()
            return None

    async def waiting(self, role: Role) -> int:
        with self._outages():
            info = await self._jetstream.consumer_info(messages.STREAM, role)
            return (info.num_pending or 0) + (info.num_ack_pending or 0)

    @contextmanager
    def _outages(self) -> Iterator[None]:
        if not self.is_up:
            raise BusDown(f"NATS cannot be reached: {self.last_error or 'not connected yet'}")
        try:
            with _cancellable():
                yield
        except (nats.errors.Error, TimeoutError, OSError) as error:
            raise BusDown(f"NATS did not answer: {error!r}") from error

    async def _hear(self, message: Msg) -> None:
        if listener := self._listeners.get(message.subject):
            listener()

    async def _note_change(self) -> None:
        self._has_consumer.clear()
        if self.is_up:
            self._up.set()
        if self._client.is_closed:
            self._closed.set()
        self.on_change()

    async def _note_error(self, error: Exception) -> None:
        # A server hangs up on a wrong password, and now and then that overtakes its reason.
        if isinstance(error, ConnectionResetError | BrokenPipeError) and self.last_error:
            return
        self.last_error = str(error) or type(error).__name__


class Delivery:
    def __init__(self, handoff: Handoff, message: Msg) -> None:
        self.handoff = handoff
        self._message = message

    async def acknowledge(self) -> None:
        """If this is lost the message comes again, and is then recognised as a repeat."""
        with suppress(nats.errors.Error, OSError), _cancellable():
            await self._message.ack()

    async def leave_for_another(self) -> None:
        with suppress(nats.errors.Error, OSError), _cancellable():
            await self._message.nak(LEFT_SECONDS)


@contextmanager
def _cancellable() -> Iterator[None]:
    """The client swallows a cancellation that comes while it flushes, or along with a reply."""
    task = asyncio.current_task()
    asked = task.cancelling() if task else 0
    try:
        yield
    finally:
        if task and task.cancelling() > asked:
            raise asyncio.CancelledError
