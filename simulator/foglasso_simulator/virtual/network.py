"""A broker and its links, with every MQTT byte counted."""

import heapq
import itertools
import random
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field

from paho.mqtt.client import topic_matches_sub

from foglasso.errors import NameTakenError
from foglasso.uplink.messages import KINDS, Ack, Batch, Introduce, Ping, Plan, Planned, Pong
from foglasso.uplink.node import Node, Now, Publish, mqtt_bytes

KEEPALIVE = 60.0  # seconds
CLIENT_ID = 20  # characters
_PLANNING = (Plan, Planned, Ping, Pong, Introduce)


@dataclass(frozen=True)
class Weather:
    """What a link does to each message, in each direction."""

    delay: float = 0.005
    jitter: float = 0.0  # extra delay at random, which reorders
    loss: float = 0.0
    repeat: float = 0.0


@dataclass(eq=False)
class Client:
    node: Node
    weather: Weather
    skew: float = 0.0  # of its wall clock
    connection: int | None = None
    stopped_by: NameTakenError | None = None
    bytes: Counter[str] = field(default_factory=Counter)  # by what they were for
    unsent: deque[Publish] = field(default_factory=deque)
    packets: int = 0
    sent_at: float = 0.0
    heard_at: float = 0.0


class Network:
    def __init__(self, time: float, seed: int) -> None:
        self.time = time
        self.retained: dict[str, Publish] = {}
        self.clients: list[Client] = []  # the connected ones
        self.on_publish: Callable[[Publish], None] = lambda _: None
        self._origin, self._random = time - 1000, random.Random(seed)
        self._events: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._routes: dict[str, list[Client]] = {}

    def now(self, skew: float = 0.0) -> Now:
        return Now(self.time + skew, self.time - self._origin)

    def connect(self, client: Client) -> None:
        node, will = client.node, client.node.will
        client.connection, client.sent_at, client.heard_at = next(self._order), self.time, self.time
        self.clients.append(client)
        self._routes.clear()
        # CONNECT with a will, CONNACK, SUBSCRIBE and SUBACK.
        client.bytes["connect"] += 18 + CLIENT_ID + len(will.topic) + len(will.payload) + 4
        client.bytes["connect"] += 8 + sum(len(topic) + 4 for topic in node.subscriptions)
        client.packets += 4
        for message in self.retained.values():
            if any(topic_matches_sub(wanted, message.topic) for wanted in node.subscriptions):
                self._deliver(client, message)
        self.send(client, node.connected(self.now(client.skew)))

    def disconnect(self, client: Client, will_after: float | None = 0.0) -> None:
        """The broker notices a dead process at once, and a dead link only after its keepalive."""
        if client.connection is None:
            return
        client.connection = None
        self.clients.remove(client)
        self._routes.clear()
        client.node.disconnected(self.now(client.skew))

        def publish_will() -> None:
            if client.connection is None:
                self.publish(client.node.will)

        if will_after is not None:
            self._later(will_after, publish_will)

    def send(self, client: Client, messages: list[Publish]) -> None:
        client.unsent += messages
        while client.unsent and client.connection is not None:
            self._cross(client, client.unsent.popleft(), self.publish)

    def publish(self, message: Publish) -> None:
        """A message reaches the broker."""
        self.on_publish(message)
        topic = message.topic
        if message.retain:
            self.retained[topic] = message
            if not message.payload:
                del self.retained[topic]
        if topic not in self._routes:
            self._routes[topic] = [
                client
                for client in self.clients
                if any(topic_matches_sub(wanted, topic) for wanted in client.node.subscriptions)
            ]
        for client in self._routes[topic]:
            self._deliver(client, message._replace(retain=False))

    def advance(self, time: float) -> None:
        while self._events and self._events[0][0] <= time:
            self.time, _, action = heapq.heappop(self._events)
            action()
        self.time = time
        for client in self.clients:
            # paho pings when either direction has been idle for the keepalive.
            while (idle := min(client.sent_at, client.heard_at)) + KEEPALIVE <= time:
                client.sent_at = client.heard_at = idle + KEEPALIVE
                client.bytes["keepalive"] += 4
                client.packets += 2

    def _deliver(self, client: Client, message: Publish) -> None:
        def arrive(message: Publish) -> None:
            try:
                self.send(client, client.node.receive(message, self.now(client.skew)))
            except NameTakenError as error:
                client.stopped_by = error
                self.disconnect(client, will_after=None)

        self._cross(client, message, arrive)

    def _cross(self, client: Client, message: Publish, arrive: Callable[[Publish], None]) -> None:
        weather, connection, chance = client.weather, client.connection, self._random.random
        client.bytes[_purpose(message)] += mqtt_bytes(message)
        client.packets += 2
        client.sent_at = client.heard_at = self.time

        def land() -> None:
            if client.connection == connection:
                arrive(message)
            elif arrive == self.publish:  # paho sends it again when it can
                client.unsent.append(message)
                self.send(client, [])

        for _ in range((chance() >= weather.loss) + (chance() < weather.repeat)):
            self._later(weather.delay + chance() * weather.jitter, land)

    def _later(self, delay: float, action: Callable[[], None]) -> None:
        heapq.heappush(self._events, (self.time + delay, next(self._order), action))


def _purpose(message: Publish) -> str:
    if message.payload[:1] in (b"{", b"") or message.payload[0] >= len(KINDS):
        return "status"
    kind = KINDS[message.payload[0]]
    return "forwarding" if kind in (Batch, Ack) else "plans" if kind in _PLANNING else "selecting"
