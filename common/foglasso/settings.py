"""The kinds of setting that several commands share."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import SplitResult, unquote, urlsplit

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FilePath,
    SecretStr,
    field_validator,
    model_validator,
)

SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400}
PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True)
class Metavar:
    """What --help calls a flag's value."""

    text: str


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    match = re.fullmatch(r"(\d*\.?\d+) ?(ms|s|m|h|d)", value.strip())
    if not match:
        raise ValueError(f"{value!r} is not a duration such as 20ms, 1s, 5m or 1h")
    return float(match[1]) * SECONDS[match[2]]


def topic_level(value: str) -> str:
    if not 0 < len(value) <= 64 or not value.isprintable() or re.search(r"[/+#@]|^\$", value):
        raise ValueError(f"{value!r} must be 1 to 64 characters, with no / + # @ or leading $")
    return value


def _prefix(value: str) -> str:
    if len([topic_level(level) for level in value.split("/")]) > 5:
        raise ValueError("at most 5 levels, because hosted brokers allow 8 in all")
    return value


def _filter(value: str) -> str:
    if not value or not re.fullmatch(r"((\+|[^/+#\0]*)/)*(#|\+|[^/+#\0]*)", value):
        raise ValueError(f"{value!r} is not a topic filter such as plant/+/power or plant/#")
    return value


def _cost(value: Any) -> Any:
    return value.rpartition("=")[::2] if isinstance(value, str) else value


Duration = Annotated[
    float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_seconds), Metavar("DURATION")
]
Name = Annotated[str, AfterValidator(topic_level)]  # one whole topic level
Prefix = Annotated[
    str, AfterValidator(_prefix), Field(description="The first level of foglasso's own topics.")
]
Filters = Annotated[
    tuple[Annotated[str, AfterValidator(_filter)], ...],
    Metavar("FILTER"),
    Field(min_length=1, description="Sensor topics to read; repeat for more.  [default: #]"),
]
Patterns = Annotated[tuple[str, ...], Metavar("PATTERN")]
Cost = Annotated[float, Field(ge=1e-6, le=1e6)]
Costs = Annotated[
    tuple[Annotated[tuple[str, Cost], BeforeValidator(_cost)], ...],
    Metavar("PATTERN=WEIGHT"),
]
AsJson = Annotated[bool, Field(alias="json", description="Print one JSON document.")]
File = Annotated[FilePath | None, Metavar("FILE")]


class Settings(BaseModel):
    """Frozen, checked when made, and strict about unknown keys."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_default=True, hide_input_in_errors=True
    )


class Broker(Settings):
    """Where a broker is, and how to prove who we are. Printing one shows no password."""

    url: SecretStr
    username: str | None = Field(None, description="The user to log in as.")
    password: SecretStr | None = None
    password_file: File = Field(None, description="A file that holds the password.")
    ca: File = Field(None, description="A private CA's certificate, for mqtts://.")
    cert: File = Field(None, description="Our certificate, for mqtts://.")
    key: File = Field(None, description="That certificate's private key.")
    keepalive: Duration = Field(60, ge=1, le=65_535, description="Idle time between pings.")

    @model_validator(mode="before")
    @classmethod
    def _from_url(cls, value: Any) -> Any:
        return {"url": value} if isinstance(value, str) else value

    @field_validator("url")
    @classmethod
    def _is_mqtt(cls, url: SecretStr) -> SecretStr:
        try:
            parts = urlsplit(url.get_secret_value())
            usable = parts.scheme in PORTS and parts.hostname and parts.port != 0
            usable = usable and not (parts.path.strip("/") or parts.query or parts.fragment)
        except ValueError:
            usable = False
        if not usable:
            raise ValueError("expected a URL such as mqtt://HOST:1883 or mqtts://USER@HOST")
        return url

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.ca or self.cert or self.key) and not self.tls:
            raise ValueError("certificates need an mqtts:// URL; mqtt:// is not encrypted")
        if self.key and not self.cert:
            raise ValueError("a private key needs its certificate too")
        if (self.password or self.password_file) and not self.user:
            raise ValueError("a password needs a user name, as in mqtts://USER@HOST")
        return self

    @property
    def _parts(self) -> SplitResult:
        return urlsplit(self.url.get_secret_value())

    @property
    def tls(self) -> bool:
        return self._parts.scheme == "mqtts"

    @property
    def host(self) -> str:
        return self._parts.hostname or ""

    @property
    def port(self) -> int:
        return self._parts.port or PORTS[self._parts.scheme]

    @property
    def user(self) -> str | None:
        return self.username or unquote(self._parts.username or "") or None

    def secret(self) -> str | None:
        if self.password_file:
            return self.password_file.read_text(encoding="utf-8-sig").rstrip("\r\n")
        if self.password:
            return self.password.get_secret_value()
        return unquote(self._parts.password or "") or None

    def __str__(self) -> str:
        return f"{self._parts.scheme}://{self.host}:{self.port}"


def state_directory(who: str, broker: Broker, prefix: str) -> Path:
    """The default --state. It names the fleet, so rows kept for one never go to another."""
    fleet = f"{broker.host}-{broker.port}-{prefix}"
    return platformdirs.user_state_path("foglasso") / re.sub(r"[^\w.-]", "_", f"{who}-{fleet}")
