"""A node around a node, so that the logic inside need not know that it is watched."""

from foglasso.uplink.node import Node, Now, Publish, mqtt_bytes


class Tap:
    """Passes every call on, and notes the state of the link. Subclasses extend `said`."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self.online = False
        self.sent_bytes = self.received_bytes = 0

    @property
    def subscriptions(self) -> list[str]:
        return self._node.subscriptions

    @property
    def will(self) -> Publish:
        return self._node.will

    def connected(self, now: Now) -> list[Publish]:
        self.online = True
        return self.said(self._node.connected(now), now)

    def disconnected(self, now: Now) -> None:
        self.online = False
        self._node.disconnected(now)

    def receive(self, message: Publish, now: Now) -> list[Publish]:
        self.received_bytes += mqtt_bytes(message)
        return self.said(self._node.receive(message, now), now)

    def tick(self, now: Now) -> list[Publish]:
        return self.said(self._node.tick(now), now)

    def said(self, messages: list[Publish], now: Now) -> list[Publish]:
        """Given what the node has said, returns what is to be published."""
        self.sent_bytes += sum(map(mqtt_bytes, messages))
        return messages
