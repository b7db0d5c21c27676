"""Save a figure as SVG, PNG or PDF."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import msgspec

from leanfit.report.charts.data import page_columns, script_json
from leanfit.report.charts.figure import Figure, with_wrapped_title
from leanfit.report.charts.theme import CONFIG
from leanfit.report.state import State

_PANEL_WIDTHS = {1: 520, 2: 300}  # The key is the number of panels, and more are narrower still.


def whole_spec(figure: Figure, state: State) -> Mapping[str, Any]:
    """Make one Vega-Lite chart of the figure, with its panels side by side."""
    shown = [one for one in figure.panels if one.models is None or state.model in one.models]
    width = _PANEL_WIDTHS.get(len(shown), 200)
    apart = {"scale": dict.fromkeys(("color", "shape", "strokeDash"), "independent")}
    panels = [
        {"vconcat": [{"width": width} | chart for chart in panel.charts], "resolve": apart}
        | (with_wrapped_title({"title": panel.title}) if panel.title else {})
        for panel in shown
    ]
    datasets = {
        name: [
            dict(zip(table, row, strict=True))
            for row in zip(*page_columns(table).values(), strict=True)
        ]
        for name, table in figure.tables.items()
    }
    still = asdict(replace(state, resample=-1, threshold=-1))  # A still picture has no cursor.
    spec = {
        "concat": panels,
        "columns": 4 if len(panels) > 6 else 3,
        "resolve": apart,
        "spacing": 28,
        "config": CONFIG,
        "datasets": datasets,
        "params": [{"name": name, "value": value} for name, value in still.items()],
    }
    # The trip through JSON turns each NaN into a null.
    return msgspec.json.decode(str(script_json(spec)))


def pictures(figure: Figure, state: State, kinds: Sequence[str]) -> dict[str, bytes]:
    """Give the pictures by file name. PNG and PDF come from the SVG, so it is drawn only once."""
    if not kinds or (figure.models is not None and state.model not in figure.models):
        return {}
    import vl_convert

    svg = vl_convert.vegalite_to_svg(dict(whole_spec(figure, state)))
    convert: dict[str, Callable[[], bytes]] = {
        "svg": svg.encode,
        "png": lambda: vl_convert.svg_to_png(svg, ppi=300),
        "pdf": lambda: vl_convert.svg_to_pdf(svg),
    }
    return {f"{figure.id}.{kind}": convert[kind]() for kind in kinds}
