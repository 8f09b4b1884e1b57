"""The --http flags, which gateways and coordinators share."""

import re
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from foglasso.settings import Metavar, Settings

LOOPBACK = "127.0.0.1"


class Address(NamedTuple):
    host: str
    port: int  # 0 takes any that is free

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def _address(value: Any) -> Any:
    if value is None or isinstance(value, Address):
        return value
    match = re.fullmatch(r"(?:(\[[\da-fA-F:.]+\]|[\w.-]*):)?(\d{1,5})", str(value), re.ASCII)
    if not match or int(match[2]) > 65_535:
        raise ValueError(f"{value!r} is not a port or an address such as 8080 or 0.0.0.0:8080")
    return Address((match[1] or LOOPBACK).strip("[]"), int(match[2]))


Http = Annotated[Address | None, BeforeValidator(_address), Metavar("[HOST:]PORT")]


class HttpSettings(Settings):
    http: Http = Field(None, description="Serve /metrics and /healthz; on loopback, by default.")
    http_name: Annotated[tuple[str, ...], Metavar("NAME")] = Field(
        (), description="A public DNS name by which --http may be reached. Repeatable."
    )
