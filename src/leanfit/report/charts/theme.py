"""The page and the picture files share these colours, dashes and fonts."""

# These are Okabe and Ito's colours, which stay distinct under every common colour blindness.
BLUE, RED, GREEN = "#0072b2", "#d55e00", "#009e73"
AMBER, PINK, SKY = "#e69f00", "#cc79a7", "#56b4e9"
INK, GREY, PALE, GRIDLINE = "#22303c", "#66727e", "#b9c2ca", "#e9edf0"
DASHED, DOTTED, SOLID = [6, 3], [2, 3], [1, 0]
SERIES = [BLUE, RED, GREEN, AMBER, PINK, SKY, INK, GREY]

# Labels are never cut. They wrap, after a space or a sign if there is one.
LABEL_LINE = ".{1,24}$|.{1,23}[ _./:-]|.{24}"
LINE_HEIGHT = 12
LABEL_LINES = f"split(trim(replace(datum.label, regexp('{LABEL_LINE}', 'g'), '$&\\n')), '\\n')"

CONFIG = {
    "font": "Helvetica Neue, Helvetica, Arial, sans-serif",
    "aria": False,  # Each figure has a reading instead of a label on every mark.
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 13, "color": INK, "offset": 8, "frame": "group"},
    "axis": {
        "labelColor": GREY,
        "labelFontSize": 11,
        "labelSeparation": 6,
        "titleColor": INK,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 8,
        "gridColor": GRIDLINE,
        "domainColor": PALE,
        "tickColor": PALE,
    },
    "axisQuantitative": {"tickCount": 5},
    "axisYDiscrete": {
        "labelColor": INK,
        "labelLimit": 0,
        "labelExpr": LABEL_LINES,
        "labelLineHeight": LINE_HEIGHT,
        "labelOffset": {"expr": f"(1 - length({LABEL_LINES})) * {LINE_HEIGHT / 2}"},
        "labelPadding": 6,
        "maxExtent": 400,
        "ticks": False,
    },
    "legend": {
        "orient": "bottom",
        "labelColor": INK,
        "labelFontSize": 11,
        "labelLimit": 0,
        "offset": 10,
        "symbolOpacity": 1,
        "titleFontWeight": "normal",
    },
    "text": {"fontSize": 11, "color": GREY},
}
