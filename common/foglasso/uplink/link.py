"""One MQTT connection that keeps itself up, and says why when it cannot."""

import logging
import re
import secrets
import socket
import ssl
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTMessageInfo
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from foglasso.errors import InputError
from foglasso.settings import Broker
from foglasso.uplink import tls
from foglasso.uplink.node import Publish

RECONNECT_SECONDS = (1, 15)  # the first wait, and the longest
ECHO_SECONDS = 10.0  # for our own status to come back to us
UNKNOWN_ISSUER = (18, 19, 20, 21)  # OpenSSL's codes for a chain that leads to no trusted CA

log = logging.getLogger("foglasso")


class Link:
    """Callbacks run on the network thread, so they must only hand their news on.

    `on_state` gets None once the subscriptions are in force, and else the reason they are not.
    Whoever gives a `will` must subscribe to its topic, and publish there on each connection.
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
        self._accepted = False
        self._explained = False  # why this attempt ended; paho may tell of one loss twice
        self._alert: str | None = None  # why the broker's TLS ended this attempt
        self._own_topic = will.topic if will else None
        self._echo: threading.Timer | None = None

        def deliver(_client: Client, _data: Any, message: MQTTMessage) -> None:
            if self._echo and message.topic == self._own_topic and not message.retain:
                self._expect_no_echo()
            on_message(message.topic, bytes(message.payload), message.retain)

        # A random id, so that two processes with one name never evict each other.
        client = Client(CallbackAPIVersion.VERSION2, f"foglasso{secrets.token_hex(6)}")
        client.suppress_exceptions = True  # a topic that is not UTF-8 must not end the thread
        client.on_message = deliver
        client.on_connect = self._connected
        client.on_subscribe = self._subscribed
        client.on_connect_fail = self._failed
        client.on_disconnect = self._lost
        client.on_socket_open = self._opened
        client.reconnect_delay_set(*RECONNECT_SECONDS)
        client.max_inflight_messages_set(100)
        if will:
            client.will_set(will.topic, will.payload, qos=1, retain=will.retain)
        if broker.user:
            client.username_pw_set(broker.user, _password(broker))
        if broker.tls:
            client.tls_set_context(tls.context(broker))
        self._client = client

    def __enter__(self) -> "Link":
        broker = self._broker
        try:
            broker.host.encode("idna")  # or the same error would end the network thread
        except UnicodeError:
            raise InputError(f"{broker.host!r} is not a host name") from None
        self._client.connect_async(broker.host, broker.port, round(broker.keepalive))
        self._client.loop_start()
        return self

    def __exit__(self, *_: object) -> None:
        self._client.on_disconnect = None
        self._client.disconnect()
        self._client.loop_stop()
        self._expect_no_echo()

    def publish(self, message: Publish) -> MQTTMessageInfo:
        """Send at QoS 1. While the link is down, the message waits for it."""
        return self._client.publish(message.topic, message.payload, 1, message.retain)

    def _opened(self, client: Client, _data: Any, connection: Any) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._accepted = self._explained = False
        self._alert, client.on_log = None, self._note_alert

    def _note_alert(self, _client: Client, _data: Any, _level: int, line: str) -> None:
        """TLS 1.3 turns a client away after the handshake, and paho only logs the reason."""
        if match := re.search(r"_ALERT_(\w+)", line):
            self._alert = match[1].replace("_", " ").lower()

    def _connected(self, client: Client, _data: Any, _flags: Any, code: ReasonCode, _: Any) -> None:
        client.on_log = None  # it costs time at every message
        self._accepted, self._explained = not code.is_failure, code.is_failure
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
        if self._own_topic and not denied:
            self._echo = threading.Timer(ECHO_SECONDS, self._unheard)
            self._echo.start()
        self._on_state(f"{self._broker} refused a subscription to {denied}" if denied else None)

    def _unheard(self) -> None:
        """In MQTT 3.1.1, a broker drops without a word what its ACL forbids."""
        log.warning(
            "what we publish on %s has not come back from %s; does its ACL give that topic to %s?",
            self._own_topic,
            self._broker,
            f"the user {self._broker.user!r}" if self._broker.user else "us",
        )

    def _expect_no_echo(self) -> None:
        if self._echo:
            self._echo.cancel()
            self._echo = None

    def _failed(self, _client: Client, _data: Any) -> None:
        broker, error = self._broker, sys.exc_info()[1]  # paho calls this as it handles the error
        if isinstance(error, ssl.SSLCertVerificationError):
            why = error.verify_message.rstrip(".")
            unknown = error.verify_code in UNKNOWN_ISSUER and not broker.ca
            hint = "; if its CA is private, give that CA's certificate" if unknown else ""
            self._on_state(f"the certificate of {broker} is not trusted: {why}{hint}")
        elif broker.tls and isinstance(error, ssl.SSLError | ConnectionResetError):
            self._on_state(f"no TLS with {broker}: {error}; that port may want mqtt://")
        else:
            self._on_state(f"cannot reach {broker}: {error}")

    def _lost(self, _client: Client, _data: Any, _flags: Any, code: ReasonCode, _: Any) -> None:
        self._expect_no_echo()
        if not self._explained:
            self._explained = True
            self._on_state(self._why_lost(silent=code == "Keep alive timeout"))

    def _why_lost(self, silent: bool) -> str:
        if self._accepted:
            return f"lost the connection to {self._broker}"
        if silent:
            return f"{self._broker} did not answer"
        hung_up = f"{self._broker} hung up before accepting us"
        if self._alert:
            return f"{hung_up}: {self._alert}; check our client certificate"
        wanted = "a client certificate from its CA" if self._broker.tls else "mqtts://"
        return f"{hung_up}; it may want {wanted}"


def _password(broker: Broker) -> str | None:
    try:
        return broker.secret()
    except OSError as error:
        raise InputError(f"cannot read {broker.password_file}: {error.strerror}") from None
    except UnicodeError:  # whose message quotes a byte of the password
        raise InputError(f"{broker.password_file} is not UTF-8 text") from None
