"""A reading's own time, when it has one that can mean only one instant."""

from datetime import datetime, tzinfo

# Clocks that were never set say their uptime, year 1, 1970, 2000, 2010 or 2106.
EARLIEST = 1_420_070_400.0  # 2015
LATEST = 4_102_444_800.0  # 2100


def parse_stamp(value: object, now: float, zone: tzinfo | None = None) -> float | None:
    """Epoch seconds from an epoch stamp or an ISO 8601 one, which needs a zone."""
    if isinstance(value, (float, int)):
        return float(value) if EARLIEST <= value < LATEST else from_epoch(value)
    return _from_text(value, now, zone) if isinstance(value, str) else None


def from_epoch(count: float) -> float | None:
    """Seconds from seconds, ms, µs or ns: only one of them gives a year that is plausible."""
    for per_second in (1, 1_000, 1_000_000, 1_000_000_000):
        if count < LATEST * per_second:
            return count / per_second if count >= EARLIEST * per_second else None
    return None


def _from_text(text: str, now: float, zone: tzinfo | None) -> float | None:
    try:
        if text[4:5] != "-" and text[8:9] != "T":
            return from_epoch(float(text))
        moment = datetime.fromisoformat(text.upper().replace(" UTC", "Z"))
        if moment.tzinfo is not None:
            seconds = moment.timestamp()
        elif zone is not None and len(text) > len("2027-01-02"):
            seconds = _local(moment, now, zone)
        else:
            return None
    except (ValueError, OverflowError):
        return None
    return seconds if EARLIEST <= seconds < LATEST else None


def _local(moment: datetime, now: float, zone: tzinfo) -> float:
    """When clocks go back an hour comes twice: the one nearer to the arrival is meant."""
    both = (moment.replace(tzinfo=zone, fold=fold).timestamp() for fold in (0, 1))
    return min(both, key=lambda seconds: abs(seconds - now))
