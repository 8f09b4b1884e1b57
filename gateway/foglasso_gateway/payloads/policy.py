"""The rules that bear on one kind of record, merged."""

from collections.abc import Mapping, Sequence
from zoneinfo import ZoneInfo

from . import skips
from .rules import Rule, field_pattern, first, topic_pattern
from .vendors import LABEL_FIELDS, TIME_FIELDS, VENDORS, is_id_or_time


class Policy:
    """Users' rules for a topic, then the vendors' rules that fit the record, then the defaults."""

    def __init__(
        self, topic: str, users: Sequence[Rule], record: Mapping[str, object], listed: bool = False
    ) -> None:
        vendors = [
            vendor
            for vendor in VENDORS
            if all(key in record for key in vendor.keys)
            and (not vendor.verbatim or isinstance(record["values"], dict))
            and topic_pattern(*vendor.topics).match("/" + topic)
        ]
        rules = [*users, *vendors]
        self.root = first([rule.root for rule in rules])  # type: ignore[attr-defined]
        self.verbatim = any(vendor.verbatim for vendor in vendors)
        self._keep = field_pattern(*(field for rule in users for field in rule.keep_fields))
        self._ignore = field_pattern(*(field for rule in users for field in rule.ignore_fields))
        self._chatter = field_pattern(*(field for rule in vendors for field in rule.ignore_fields))
        usual = [key for key in TIME_FIELDS if key in record and not self._keep.match(key)]
        self.time = first([*(rule.time for rule in rules), *usual])  # type: ignore[attr-defined]
        zone = first([rule.zone for rule in users])
        self.zone = ZoneInfo(zone) if zone else None
        labels = tuple(key for key in LABEL_FIELDS if listed and key in record)
        self.identity = next((rule.identity for rule in rules if rule.identity), labels)  # type: ignore[attr-defined]

    def reason_to_skip(self, field: str, key: str) -> str | None:
        """Why the field at this dotted path, which ends in `key`, is no reading."""
        if self._ignore.match(field):
            return skips.IGNORED
        if self._keep.match(field):
            return None
        if self._chatter.match(field):
            return skips.HOUSEKEEPING
        return skips.ID_OR_TIME if not self.verbatim and is_id_or_time(key) else None
