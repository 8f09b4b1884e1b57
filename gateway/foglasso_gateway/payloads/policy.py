"""The rules that bear on a topic, merged: users' first, then the vendors', then conventions."""

from collections.abc import Mapping
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from . import conventions, skips
from .rules import Rule, field_pattern, first
from .values import is_text
from .vendors import Vendor


@dataclass(frozen=True, slots=True)
class Form:
    """What the rules say of one JSON record. Fields are dotted paths from its top."""

    root: str | None
    wrapper: str | None
    time: str | None
    identity: tuple[str, ...]
    guessed: bool
    """No rule gave the identity: it is made of the fields that usually label a record."""
    vendors: tuple[Vendor, ...]


class Policy:
    """Shared by all the topics that match the same rules."""

    def __init__(self, users: tuple[Rule, ...], vendors: tuple[Vendor, ...]) -> None:
        self._users = users
        self._vendors = vendors
        self._keep = field_pattern(*(field for rule in users for field in rule.keep_fields))
        self.ignore = first(rule.ignore for rule in users)
        self.ignored = field_pattern(*(field for rule in users for field in rule.ignore_fields))
        counters = [field for rule in users for field in rule.counters]
        self.counters = field_pattern(*counters) if counters else None
        zone = first(rule.zone for rule in users)
        self.zone = ZoneInfo(zone) if zone else None
        self._topic_vendors = tuple(vendor for vendor in vendors if not vendor.keys)
        named = [field for rule in users for field in (rule.time, *rule.identity) if field]
        self._record_keys = frozenset(
            (
                *(field.partition(".")[0] for field in named),
                *conventions.TIME_FIELDS,
                *conventions.LABEL_FIELDS,
                *conventions.ITEM_LABEL_FIELDS,
            )
        )

    def is_batch(self, node: object) -> bool:
        """Whether this is a list of records, which say when or what, and not a plain array."""
        if not (isinstance(node, list) and node and isinstance(item := node[0], dict)):
            return False
        return not self._record_keys.isdisjoint(item) or bool(_short_time(item) or _labels(item))

    def form(self, record: Mapping[str, object], depth: int) -> Form:
        """`depth` is 0 for a whole message, 1 for an item of a top-level list, and so on."""
        vendors = tuple(v for v in self._vendors if all(key in record for key in v.keys))
        if reason := first(vendor.skip for vendor in vendors):
            raise skips.Skip(reason)
        rules: list[Rule | Vendor] = [*self._users, *vendors]
        usual = (*conventions.TIME_FIELDS, _short_time(record))
        times = (
            *(rule.time for rule in rules if rule.time and _starts_in(rule.time, record)),
            *(key for key in usual if key and key in record and not self._keep.match(key)),
        )
        identity = first(rule.identity or None for rule in rules)
        root = first(rule.root for rule in (rules if depth <= 1 else vendors))
        guess = () if root else _labels(record) + (_item_labels(record) if depth else ())
        return Form(
            root=root,
            wrapper=first(vendor.wrapper for vendor in vendors),
            time=first(times),
            identity=identity or tuple(key for key in guess if self._may_label(key, vendors)),
            guessed=identity is None,
            vendors=vendors,
        )

    def reason_to_skip(
        self, field: str, key: str, value: object, vendors: tuple[Vendor, ...] | None = None
    ) -> str | None:
        """Why the field at this dotted path, which ends in `key`, is no reading."""
        if self._users and self.ignored.match(field):
            return skips.IGNORED
        if self._users and self._keep.match(field):
            return None
        for vendor in self._topic_vendors if vendors is None else vendors:
            if key in vendor.ignore_fields:
                return skips.HOUSEKEEPING
        return skips.ID_OR_TIME if conventions.is_id_or_time(key, value) else None

    def _may_label(self, key: str, vendors: tuple[Vendor, ...]) -> bool:
        spoken_for = self._keep.match(key) or self.ignored.match(key)
        return not spoken_for and not any(key in vendor.ignore_fields for vendor in vendors)


def _starts_in(field: str, record: Mapping[str, object]) -> bool:
    return field in record or field.partition(".")[0] in record


def _short_time(record: Mapping[str, object]) -> str | None:
    keys = conventions.SHORT_TIME_FIELDS
    return first(key for key in keys if key in record and conventions.is_stamp(record[key]))


def _labels(record: Mapping[str, object]) -> tuple[str, ...]:
    return (
        *(key for key in conventions.LABEL_FIELDS if isinstance(record.get(key), str | int)),
        *(key for key in conventions.TEXT_LABEL_FIELDS if is_text(record.get(key))),
    )


def _item_labels(record: Mapping[str, object]) -> tuple[str, ...]:
    """An item's `id` labels it only when nothing else does: it may number the rows."""
    keys = () if _labels(record) else conventions.ITEM_LABEL_FIELDS
    return tuple(key for key in keys if isinstance(record.get(key), str | int))
