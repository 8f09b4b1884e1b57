"""A broker inside this process, for the demo and for tests on a machine with no Mosquitto."""

import asyncio
import contextlib
import logging
import socket
import threading
from collections.abc import Iterator

from amqtt.broker import Broker
from amqtt.session import Session

LOOPBACK = "127.0.0.1"
ANONYMOUS = {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}}


class _Broker(Broker):  # type: ignore[misc]
    async def _publish_retained_messages_for_subscription(
        self, subscription: tuple[str, int], session: Session
    ) -> None:
        """amqtt 0.12 sends a new client what others subscribed to, and fails if they go on to."""
        if any(session is other for other, _ in self.subscriptions.get(subscription[0], ())):
            await super()._publish_retained_messages_for_subscription(subscription, session)


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def embedded_broker(port: int | None = None) -> Iterator[str]:
    """Serve on loopback only, and yield the URL."""
    address = f"{LOOPBACK}:{port or free_port()}"
    for name in ("amqtt", "transitions"):
        logging.getLogger(name).setLevel(logging.CRITICAL)

    async def start() -> Broker:
        listeners = {"default": {"type": "tcp", "bind": address}}
        broker = _Broker({"listeners": listeners, "plugins": ANONYMOUS})
        await broker.start()
        return broker

    done, stop = threading.Event(), asyncio.Event()
    with contextlib.ExitStack() as stack:
        runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        broker, loop = runner.run(start()), runner.get_loop()

        def serve() -> None:
            with runner:
                runner.run(stop.wait())
                runner.run(broker.shutdown())
            done.set()

        threading.Thread(target=serve, name="broker", daemon=True).start()
        stack.callback(done.wait, 3)
        stack.callback(loop.call_soon_threadsafe, stop.set)
        yield f"mqtt://{address}"
