"""One MQTT connection that keeps itself up, and says why when it cannot."""

import secrets
import socket
import ssl
import sys
from collections.abc import Callable, Sequence
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTMessageInfo
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from foglasso.errors import InputError
from foglasso.settings import Broker
from foglasso.uplink.node import Publish

RECONNECT_SECONDS = (1, 15)  # the first wait, and the longest


class Link:
    """Callbacks run on the network thread, so they must only hand their news on.

    `on_state` gets None once the subscriptions are in force, and else the reason they are not.
    """

    def __init__(
        self,
        broker: Broker,
        subscriptions: Sequence[str],
        on_message: Callable[[str, bytes, bool], object],
        on_state: Callable[[str | None], object],
        *,
        will: Publish | None = None,
        qos: int = 1,
    ) -> None:
        self._broker, self._on_state = broker, on_state
        self._subscriptions = [(topic, qos) for topic in dict.fromkeys(subscriptions)]
        self._accepted = self._refused = False

        def deliver(_client: Client, _data: Any, message: MQTTMessage) -> None:
            on_message(message.topic, bytes(message.payload), message.retain)

        # A random id, so that two processes with one name never evict each other.
        client = Client(CallbackAPIVersion.VERSION2, f"foglasso{secrets.token_hex(6)}")
        client.suppress_exceptions = True  # a topic that is not UTF-8 must not end the thread
        client.on_message = deliver
        client.on_connect = self._connected
        client.on_subscribe = self._subscribed
        client.on_connect_fail = self._failed
        client.on_disconnect = self._lost
        client.on_socket_open = _send_at_once
        client.reconnect_delay_set(*RECONNECT_SECONDS)
        client.max_inflight_messages_set(100)
        if will:
            client.will_set(will.topic, will.payload, qos=1, retain=will.retain)
        try:
            if broker.user:
                client.username_pw_set(broker.user, broker.secret())
            if broker.tls:
                client.tls_set_context(_tls(broker))
        except (OSError, UnicodeError) as error:
            raise InputError(f"cannot use the credentials for {broker}: {error}") from None
        self._client = client

    def __enter__(self) -> "Link":
        broker = self._broker
        self._client.connect_async(broker.host, broker.port, round(broker.keepalive))
        self._client.loop_start()
        return self

    def __exit__(self, *_: object) -> None:
        self._client.on_disconnect = None
        self._client.disconnect()
        self._client.loop_stop()

    def publish(self, message: Publish) -> MQTTMessageInfo:
        """Send at QoS 1. While the link is down, the message waits for it."""
        return self._client.publish(message.topic, message.payload, 1, message.retain)

    def _connected(self, client: Client, _data: Any, _flags: Any, code: ReasonCode, _: Any) -> None:
        self._accepted, self._refused = not code.is_failure, code.is_failure
        if code.is_failure:
            hint = "; check the user name and password" if code.value in (134, 135) else ""
            self._on_state(f"{self._broker} refused the connection: {code}{hint}")
        elif self._subscriptions:
            client.subscribe(self._subscriptions)
        else:
            self._on_state(None)

    def _subscribed(self, _c: Client, _d: Any, _mid: int, codes: list[ReasonCode], _: Any) -> None:
        pairs = zip(self._subscriptions, codes, strict=False)
        denied = ", ".join(topic for (topic, _qos), code in pairs if code.is_failure)
        self._on_state(f"{self._broker} refused a subscription to {denied}" if denied else None)

    def _failed(self, _client: Client, _data: Any) -> None:
        error = sys.exc_info()[1]  # paho calls this while it handles the error
        if isinstance(error, ssl.SSLCertVerificationError):
            self._on_state(f"{self._broker}'s certificate is not trusted: {error.verify_message}")
        else:
            self._on_state(f"cannot reach {self._broker}: {error}")

    def _lost(self, *_: Any) -> None:
        if self._accepted:
            self._on_state(f"lost the connection to {self._broker}")
        elif not self._refused:
            cause = "a client certificate from its CA" if self._broker.tls else "mqtts://"
            self._on_state(f"{self._broker} hung up before accepting us; it may want {cause}")
        self._accepted = self._refused = False


def _tls(broker: Broker) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=broker.ca)
    if broker.cert:
        context.load_cert_chain(broker.cert, broker.key)
    return context


def _send_at_once(_client: Client, _data: Any, connection: Any) -> None:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
