"""A result, for a person at a terminal."""

from rich.console import Group, RenderableType

from foglasso.cli.terminal import line, table
from foglasso.result import Accuracy, Result, Traffic
from foglasso.text import size


def render(result: Result) -> Group:
    fleet = result.gateways is not None
    rows = [
        [pick.channel, *([pick.gateway or ""] * fleet), f"{pick.weight:+.4g}", f"{pick.coef:+.4g}"]
        for pick in result.selected
    ]
    return around(table(["channel", *(["gateway"] * fleet)], ["weight", "coef"], rows), result)


def around(picks: RenderableType, result: Result) -> Group:
    """The table of a result's picks, between its headline and the rest of what it says."""
    fleet = result.gateways is not None
    parts: list[RenderableType] = [line(result.summary, "bold" if result.certified else "yellow")]
    if result.selected:
        parts += ["", picks, ""]
    sentences = [_accuracy(result.r2, fleet), *_traffic(result.traffic)]
    if result.gateways and result.gateways.missing:
        sentences.append(f"Missing gateways: {', '.join(result.gateways.missing)}")
    return Group(*parts, *(line(text) for text in [*sentences, result.note] if text))


def _accuracy(r2: Accuracy, fleet: bool) -> str | None:
    fitted = None if r2.fitted is None else f"{r2.fitted:.3f} on the fitted rows"
    if r2.later is not None:
        return f"R² {r2.later:.3f} on the {r2.later_rows:,} rows that came later" + (
            f" ({fitted})" if fitted else ""
        )
    return fitted and f"R² {fitted}" + ("; later rows have not tested it yet" if fleet else "")


def _traffic(traffic: Traffic | None) -> list[str | None]:
    if traffic is None:
        return []

    def against(count: int, what: str) -> str | None:
        ratio = count / max(traffic.uplink_bytes, 1)
        return f"  {size(count):>9}  ({ratio:,.1f}x) to forward {what}" if count else None

    return [
        f"Uplink traffic: {size(traffic.uplink_bytes)}, against",
        against(traffic.baseline_bytes, traffic.baseline),
        against(traffic.bridged_bytes, "every message as it is"),
        traffic.note,
    ]
