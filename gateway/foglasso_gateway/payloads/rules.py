"""Rules: what users, and the table of vendors, can say about a topic's messages."""

import re
from collections.abc import Iterable
from functools import cache
from typing import TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel, ConfigDict, field_validator

Path = tuple[str, ...]
"""The keys that lead to a field."""

_Setting = TypeVar("_Setting")


class Rule(BaseModel):
    """One `[[rules]]` table. Fields are dotted paths, in which `*` stands for any text."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    topic: str = "#"
    """The topics that the rule is about, as an MQTT filter."""
    ignore: bool | None = None
    """True skips these topics. False reads them, even if they look like commands."""
    ignore_fields: tuple[str, ...] = ()
    """Fields to skip, with everything inside them."""
    keep_fields: tuple[str, ...] = ()
    """Fields that are readings, although they would be skipped by default."""
    root: str | None = None
    """The object that holds the readings. The rest of the message is skipped."""
    time: str | None = None
    """The field that holds the readings' time."""
    zone: str | None = None
    """The IANA zone of times that carry none."""
    identity: tuple[str, ...] = ()
    """Fields that tell apart the devices on one topic. Their values go into the names."""
    counters: tuple[str, ...] = ()
    """Fields that only rise, to be read as rates per second."""

    @field_validator("topic")
    @classmethod
    def _is_a_filter(cls, topic: str) -> str:
        if not topic or re.search(r"[^/][+#]|[+#][^/]", topic):
            raise ValueError(f"{topic!r} is no topic filter: + and # must each fill a level")
        return topic

    @field_validator("zone")
    @classmethod
    def _is_a_zone(cls, zone: str | None) -> str | None:
        try:
            return zone if zone is None else ZoneInfo(zone).key
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"{zone!r} is no time zone: write one like 'Europe/Paris'") from None


@cache
def topic_pattern(*filters: str) -> re.Pattern[str]:
    """Matches `"/" + topic` to any of the filters. `#` may stand anywhere, and `*` in a level."""
    wildcards = {"#": "(?:/.*)?", "+": "/[^/]*"}
    options = (
        "".join(wildcards.get(level) or "/" + _glob(level, "[^/]*") for level in one.split("/"))
        for one in filters
    )
    return _any_of(options)


@cache
def field_pattern(*fields: str) -> re.Pattern[str]:
    """Matches a dotted path that is one of the fields, or ends in one, or lies inside one."""
    return _any_of(rf"(?:.*\.)?{_glob(field, '.*')}(?:\..*)?" for field in fields)


def first(settings: Iterable[_Setting | None]) -> _Setting | None:
    """Where rules disagree, the first one that speaks wins."""
    return next((setting for setting in settings if setting is not None), None)


def _glob(pattern: str, star: str) -> str:
    return star.join(map(re.escape, pattern.split("*")))


def _any_of(options: Iterable[str]) -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(options) or '(?!)'})\\Z", re.DOTALL)
