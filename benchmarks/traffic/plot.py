"""The picture in docs/traffic.md."""

from pathlib import Path

from matplotlib.figure import Figure

PICTURE = Path("docs/images/traffic.png")


def draw(fleets: list[str], spent: dict[str, list[float]]) -> Path:
    figure = Figure(figsize=(11, 3.4), layout="constrained")
    panels = figure.subplots(1, len(fleets), sharex=True, sharey=True)
    colours = ["#1f6feb" if name.startswith("foglasso") else "#9aa4b2" for name in spent]
    for column, (panel, fleet) in enumerate(zip(panels, fleets, strict=True)):
        sizes = [row[column] / 1e6 for row in spent.values()]
        bars = panel.barh(list(spent), sizes, color=colours, log=True)
        panel.bar_label(bars, [f"{size:.3g}" if size < 999 else f"{size:,.0f}" for size in sizes])
        panel.set(title=fleet, xlabel="MB over 8 windows (log scale)")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    panels[0].margins(x=0.15)
    PICTURE.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(PICTURE, dpi=90)
    return PICTURE
