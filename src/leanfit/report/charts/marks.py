"""The charts share these marks, colour scales and tooltips."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from leanfit.report.charts.theme import BLUE, DOTTED, GREY, LABEL_LINES, SERIES

if TYPE_CHECKING:
    import altair as alt
else:
    from leanfit.report.charts import lazy_altair as alt

__all__ = ["alt"]

Layers: TypeAlias = "alt.LayerChart | alt.FacetChart"  # `alt.layer` returns this type.
Interpolation = Literal["linear", "step-after"]

HEIGHT = 270
# The width applies only in a picture file, since the page sets its own widths.
SQUARE = {"width": HEIGHT, "height": HEIGHT}


def source(name: str = "$table", where: str | None = None) -> alt.Chart:
    """Start a chart of a named table, with the rows for which the expression `where` is true."""
    rows = alt.Chart(alt.NamedData(name))
    return rows.transform_filter(where) if where else rows


def single_mark() -> alt.Chart:
    """Start a chart of a single mark, which needs no table."""
    return alt.Chart(alt.sequence(0, 1))


def band(
    rows: alt.Chart, y: alt.Y, name: str, colour: str = BLUE, between: Interpolation = "linear"
) -> alt.Chart:
    """Shade the area between the columns `name`_low and `name`_high, on the axis of `y`."""
    low = y.copy()
    low.shorthand = f"{name}_low:Q"
    area = rows.mark_area(color=colour, opacity=0.16, clip=True, interpolate=between)
    return area.encode(y=low, y2=f"{name}_high:Q")


def diagonal() -> alt.Chart:
    line = single_mark().mark_rule(color=GREY, strokeDash=DOTTED)
    return line.encode(
        x=alt.value(0), y=alt.value("height"), x2=alt.value("width"), y2=alt.value(0)
    )


def reference_line(value: str, label: str) -> Layers:
    """Draw a labelled, dotted line across the chart at the value of an expression."""
    at = single_mark().transform_calculate(level=value).encode(y="level:Q")
    line = at.mark_rule(color=GREY, strokeDash=DOTTED, clip=True)
    return alt.layer(
        line, at.mark_text(text=label, x="width", align="right", dx=-24, dy=-7, clip=True)
    )


def legend(columns: Any = 2) -> alt.Legend:
    return alt.Legend(title=None, columns=columns, labelExpr=LABEL_LINES.replace("$", "$$"))


def series_colours(colours: dict[str, str]) -> alt.Color:
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    return alt.Color("series:N", scale=scale, legend=legend())


def colours_by(field: str) -> alt.Color:
    """Colour the labels of a column in their order. `fill_chart` needs them as `series`."""
    scale = alt.Scale(range=SERIES)
    return alt.Color(f"{field}:N", sort=None, scale=scale, legend=legend(alt.ExprRef("$columns")))


def bar_values(rows: alt.Chart, field: str, format: str, dx: int = 6) -> alt.Chart:
    """Write each bar's value in the right margin, since a phone and paper have no tooltips."""
    text = rows.mark_text(x="width", dx=dx, align="left")
    return text.encode(text=alt.Text(f"{field}:Q", format=format))


def tooltips(*numbers: str, names: tuple[str, ...] = ()) -> list[Any]:
    """Make tooltips for the columns of text, and then for those of numbers."""
    texts = [alt.Tooltip(f"{name}:N", title=name) for name in names]
    return texts + [
        alt.Tooltip(f"{n}:Q", title=n.replace("_", " "), format=",.4~r") for n in numbers
    ]
