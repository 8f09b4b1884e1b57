"""Gateways and a coordinator on the virtual network, with levers for everything that can fail."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from foglasso import storage
from foglasso.result import Outcome, Result
from foglasso.uplink.documents import Reselect
from foglasso.uplink.node import Publish
from foglasso.uplink.topics import REPLIES, RESELECT, RESULTS, Topics
from foglasso_coordinator.coordinator import Coordinator
from foglasso_coordinator.settings import CoordinatorSettings
from foglasso_gateway.gateway import Gateway
from foglasso_gateway.settings import GatewaySettings
from foglasso_simulator.messages import Source, messages
from foglasso_simulator.plant import Floats
from foglasso_simulator.virtual.network import KEEPALIVE, Client, Network, Weather

START = 1_800_000_000.0  # 2027-01-15T08:00Z
NOWHERE = "mqtt://virtual"
COORDINATOR = "@coordinator"  # its key among the clients; no gateway can have this name


class VirtualFleet:
    def __init__(
        self,
        sites: Iterable[str],
        *,
        state: Path | None = None,
        weather: Weather | None = None,
        seed: int = 0,
        gateway: dict[str, Any] | None = None,
        **coordinator: Any,
    ) -> None:
        """`coordinator` and `gateway` are their settings. Restarts remember only with `state`."""
        self.settings = CoordinatorSettings.model_validate({"broker": NOWHERE, **coordinator})
        self.grid, self.topics = self.settings.grid, Topics(self.settings.prefix)
        self.network = Network(START, seed)
        self.clients: dict[str, Client] = {}
        self.published: defaultdict[str, list[Publish]] = defaultdict(list)  # by kind of topic
        self.network.on_publish = lambda m: self.published[self.topics.split(m.topic)[0]].append(m)
        self._state, self._weather, self._gateway = state, weather or Weather(), gateway or {}
        for name in (COORDINATOR, *sites):
            self.start(name)

    @property
    def time(self) -> float:
        return self.network.time

    @property
    def coordinator(self) -> Coordinator:
        node = self.clients[COORDINATOR].node
        assert isinstance(node, Coordinator)
        return node

    def gateway(self, key: str) -> Gateway:
        node = self.clients[key].node
        assert isinstance(node, Gateway)
        return node

    def results(self, job: str = "default") -> list[Result]:
        """Each selection's result, as last published."""
        topic = self.topics(RESULTS, job)
        found = (
            Result.read(m.payload)
            for m in self.published[RESULTS]
            if m.topic == topic and m.payload
        )
        return list({(r.window, r.reason, r.alpha, r.rounds): r for r in found}.values())

    def uplink_bytes(self) -> Counter[str]:
        """MQTT bytes on the links of the running gateways, in both directions, by purpose."""
        return sum((c.bytes for key, c in self.clients.items() if key != COORDINATOR), Counter())

    # Time and sensors.

    def hear(self, key: str, topic: str, payload: bytes, *, retained: bool = False) -> None:
        if key in self.clients:
            self.gateway(key).site.mailbox.put(topic, payload, retained, self.network.now().steady)

    def run(self, seconds: float, step: float = 0.5) -> None:
        """Let time pass. Messages arrive at their own moments, and nodes tick each `step`."""
        end = self.time + seconds
        while self.time < end - 1e-9:
            self.network.advance(min(self.time + step, end))
            for client in self.clients.values():
                if not client.stopped_by:
                    self.network.send(client, client.node.tick(self.network.now(client.skew)))

    def play(self, source: Source, rows: int, together: int = 1, step: float = 1.0) -> Floats:
        """Publish the source's next rows as their time comes, and return them."""
        cells, first = source.rows(rows), self.grid.row(self.time)
        for at in range(0, len(cells), together):
            some = cells[at : at + together]
            self.run((first + at + len(some)) * self.grid.seconds - self.time, step)
            for message in messages(source, some, first + at, self.grid, together):
                self.hear(*message)
        return cells

    def reselect(self, job: str | None = None) -> Outcome:
        """What `foglasso reselect` would be told."""
        request = Reselect(id=secrets.token_hex(8), job=job)
        self.network.publish(request.to(self.topics(RESELECT)))
        for _ in range(round(20 * (self.settings.deadline + 10))):
            self.run(0.1)
            for reply in self.published[REPLIES]:
                if reply.topic == self.topics(REPLIES, request.id):
                    return Outcome.read(reply.payload)
        return Outcome(error="no reply")

    # Faults.

    def start(
        self, key: str, *, name: str | None = None, skew: float = 0.0, connect: bool = True
    ) -> None:
        """Start a process. Its `key` differs from its `name` only when two share a name."""
        name, now = name or key, self.network.now(skew)
        state = self._state and storage.make_directory(self._state / key)
        if name == COORDINATOR:
            self.clients[key] = Client(Coordinator(self.settings, state, now), Weather(0.001), skew)
        else:
            given = {"name": name, "sensors": NOWHERE, "uplink": NOWHERE, **self._gateway}
            node = Gateway(GatewaySettings.model_validate(given), state, now)
            self.clients[key] = Client(node, self._weather, skew)
        if connect:
            self.mend(key)

    def stop(self, key: str, *, power_cut: bool = False) -> None:
        """A power cut saves nothing, and the broker learns of it late."""
        client = self.clients.pop(key)
        self.network.disconnect(client, 1.5 * KEEPALIVE if power_cut else 0)
        if isinstance(client.node, Gateway):
            site = client.node.site
            site.outbox.close() if power_cut else site.close(self.network.now(client.skew))

    def cut(self, key: str) -> None:
        self.network.disconnect(self.clients[key], 1.5 * KEEPALIVE)

    def mend(self, key: str) -> None:
        if self.clients[key].connection is None:
            self.network.connect(self.clients[key])

    def stop_broker(self) -> list[str]:
        """It keeps nothing. Returns who was connected; `mend` them when it is back."""
        connected = [key for key, client in self.clients.items() if client.connection is not None]
        for key in connected:
            self.network.disconnect(self.clients[key], will_after=None)
        self.network.retained.clear()
        return connected
