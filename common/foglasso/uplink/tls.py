"""The TLS context for a broker. Verification is always on."""

import ssl
from typing import NoReturn

from foglasso.errors import InputError
from foglasso.settings import Broker


def context(broker: Broker) -> ssl.SSLContext:
    """Trusts the broker's private CA alone if it has one, and else the system's."""

    def no_passphrase() -> NoReturn:  # or OpenSSL would ask a terminal that a service lacks
        raise InputError(f"{broker.key or broker.cert} is encrypted; remove its passphrase")

    try:
        made = ssl.create_default_context(cafile=broker.ca)
    except OSError as error:
        why = _why(error, "it holds no PEM certificate")
        raise InputError(f"cannot use {broker.ca} as a CA: {why}") from None
    try:
        if broker.cert:
            made.load_cert_chain(broker.cert, broker.key, no_passphrase)
    except OSError as error:
        files = " with ".join(str(path) for path in (broker.cert, broker.key) if path)
        why = _why(error, "expected a PEM certificate, and the private key that belongs to it")
        raise InputError(f"cannot use {files}: {why}") from None
    return made


def _why(error: OSError, malformed: str) -> str | None:
    return malformed if isinstance(error, ssl.SSLError) else error.strerror
