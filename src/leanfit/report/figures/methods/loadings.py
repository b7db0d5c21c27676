"""This figure shows which terms the leading components are made of."""

from __future__ import annotations

import numpy as np

from leanfit.report.cached import cached_chart
from leanfit.report.charts.data import joined
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import alt, row_labels, source, tooltips
from leanfit.report.charts.theme import BLUE, RED
from leanfit.report.text.formats import listing
from leanfit.study.illustrations.illustrate import Illustrations


def figure(illustrations: Illustrations) -> Figure | None:
    found = illustrations.components
    if found is None:
        return None
    lines, closest = [], dict[str, list[str]]()
    for label, own in found.items():
        rank, component = np.indices(own.correlations.shape).reshape(2, -1)
        cells = {"term": np.array(own.terms, object)[rank], "component": component + 1}
        lines.append({"method": label, "rank": rank, **cells, "loading": own.correlations.ravel()})
        closest.setdefault(own.terms[np.abs(own.correlations[:, 0]).argmax()], []).append(label)
    said = [f"{term} for {listing(methods)}" for term, methods in closest.items()]
    return Figure(
        "loadings",
        "Loadings",
        f"The term closest to the first component is {listing(said)}.",
        "Colour is the correlation between a term and a component, for the terms that are closest "
        "to the first few components.",
        [panel(_chart(), "loadings", rows=own.terms, method=label) for label, own in found.items()],
        {"loadings": joined(lines)},
    )


@cached_chart
def _chart() -> alt.Chart:
    scale = alt.Scale(domain=[-1, 0, 1], range=[RED, "#f7f7f7", BLUE], interpolate="lab")
    legend = alt.Legend(title=None, gradientLength=120, gradientThickness=8, values=[-1, 0, 1])
    return (
        source(where="datum.method == '$method'")
        .mark_rect(stroke="white")
        .encode(
            alt.X("component:O", title="Component", axis=alt.Axis(labelAngle=0)),
            row_labels("term"),
            alt.Color("loading:Q", scale=scale, legend=legend),
            tooltip=tooltips("component", "loading", names=("term",)),
        )
        .properties(title="$method", height=alt.Step(18))
    )
