"""The equation and the coefficient table, as a LaTeX document that compiles as it is."""

import math
import unicodedata
from collections.abc import Iterator, Sequence

from leanfit.model.definition.fields import Categorical, ModelData
from leanfit.model.display.card import Card, card, decision_rule, risk_percent
from leanfit.model.display.equation import Equation, Term, equation
from leanfit.model.display.labels import with_labels
from leanfit.model.export.program import caveat, one_line

MOST_WRITTEN_OUT = 30  # A longer equation is written as a sum over the table's rows.

_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&{}"}
    # Braces keep these from forming ligatures, or an argument of the line break before them.
    | {sign: "{" + sign + "}" for sign in "-[]*,"}
    | {
        "_": r"\_\allowbreak{}",
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        "−": "$-$",
        "×": r"$\times$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
    }
    | {
        unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda')}"): f"$\\{name}$"
        for name in ("alpha", "beta", "gamma", "delta", "epsilon", "kappa", "lambda", "mu", "tau")
    }
)

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=25mm]{geometry}
\usepackage{amsmath,array,booktabs,iftex,longtable}
\ifPDFTeX\usepackage[T1]{fontenc}\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}"""


def document(model: ModelData) -> str:
    form = equation(with_labels(model))
    lines = [r"\begin{document}"]
    if model.per_point is not None:
        lines += [*_card(card(model)), ""]
    for i in range(1 if form.shared else len(form.subjects)):
        lines += [*_equation(form, i), "", *_table(form, i), ""]
    for function in form.functions:
        name = rf"\text{{{_text(function.name)}}}"
        lines += _sum(name, _number(function.constant, 6), function.terms, 0)
    lines += [*map(_text, _footnotes(model, form)), r"\end{document}", ""]
    body = "\n".join(lines)
    return "\n".join([_PREAMBLE, *_stand_ins(body), body])


def _text(text: str) -> str:
    return one_line(text).translate(_ESCAPES)


def _number(value: float, digits: int = 4) -> str:
    mantissa, _, power = f"{value + 0.0:.{digits}g}".partition("e")
    return rf"{mantissa} \times 10^{{{int(power)}}}" if power else mantissa


def _stand_ins(body: str) -> Iterator[str]:
    """Print the code point of any character that pdfLaTeX lacks, since it would stop there."""
    for character in sorted(c for c in set(body) if not c.isascii()):
        code = f"{ord(character):04X}"
        yield (
            rf"\ifPDFTeX\ifcsname u8:\detokenize{{{character}}}\endcsname\else"
            rf"\DeclareUnicodeCharacter{{{code}}}{{[U+{code}]}}\fi\fi"
        )


def _equation(form: Equation, i: int) -> Iterator[str]:
    symbol = "z" if form.ratio else r"\hat{y}"
    if form.shared:
        for subject, intercept in zip(form.subjects, form.intercept, strict=True):
            yield rf"$z = {_number(intercept, 6)} + s$ is the {_text(subject)}.\par"
        symbol, start = "s", "0"
    else:
        subject = form.subjects[i] if form.ratio else f"expected {form.subjects[i]}"
        yield f"${symbol}$ is the {_text(subject)}."
        start = _number(form.intercept[i], 6)
    if len(form.terms) > MOST_WRITTEN_OUT:
        yield from _sum(symbol, start + r" + \sum \text{coefficient} \times \text{term}", (), i)
    else:
        yield from _sum(symbol, start, form.terms, i)


def _sum(symbol: str, start: str, terms: Sequence[Term], i: int) -> Iterator[str]:
    yield r"\begin{align*}"
    yield f"{symbol} = {{}} & {start}"
    for term in (term for term in terms if term.coefficient[i]):
        sign, size = "-" if term.coefficient[i] < 0 else "+", abs(term.coefficient[i])
        yield rf"\\ & {sign} {_number(size)} \times \text{{{_text(term.factor)}}}"
    yield r"\end{align*}"


def _table(form: Equation, i: int) -> Iterator[str]:
    def cell(value: float, digits: int) -> str:
        return "" if math.isnan(value) else f"${_number(value, digits)}$"

    def row(term: Term) -> str:
        size = cell(term.ratios[i] if form.ratio else term.effect[i], 3)
        cells = [_text(term.factor), cell(term.coefficient[i], 4), _text(term.contrast), size]
        return " & ".join(cells) + r" \\"

    ragged = r">{\raggedright\arraybackslash}p"
    last = r">{\raggedleft\arraybackslash}p{0.16\linewidth}"
    yield rf"\begin{{longtable}}{{{ragged}{{0.32\linewidth}}r{ragged}{{0.26\linewidth}}{last}}}"
    yield rf"\toprule Term & Coefficient & Contrast & {(form.ratio or 'effect').capitalize()} \\"
    yield r"\midrule \endhead \bottomrule \endfoot"
    if not form.shared:
        yield rf"Intercept & ${_number(form.intercept[i], 6)}$ & & \\"
    yield from map(row, form.rows)
    if 0 < len(form.fallbacks) <= MOST_WRITTEN_OUT:
        yield r"\midrule \multicolumn{4}{l}{\emph{For values that training never met}} \\"
        yield from map(row, form.fallbacks)
    yield r"\end{longtable}"


def _card(points: Card) -> Iterator[str]:
    yield _text(points.instructions)
    yield r"\begin{longtable}{llr} \toprule Variable & If it is & Points \\ \midrule \endhead"
    for item in points.items:
        for i, (label, count) in enumerate(item.rows):
            yield rf"{'' if i else _text(item.variable)} & {_text(label)} & ${count}$ \\"
    yield r"\bottomrule \end{longtable}"
    yield f"The total gives {_text(points.meaning)}."
    yield r"\begin{longtable}{rr} \toprule Total & Risk \\ \midrule \endhead"
    yield from (rf"${total}$ & {_text(risk_percent(risk))} \\" for total, risk in points.risks)
    yield r"\bottomrule \end{longtable}"


def _footnotes(model: ModelData, form: Equation) -> Iterator[str]:
    yield from form.remarks
    if rule := decision_rule(model):
        yield rule
    yield f"Fitted to {model.rows:,} rows. Coefficients are rounded for print."
    if model.variables:
        yield "A term in square brackets is 1 where it holds and 0 elsewhere."
        yield "Where a number is blank, the terms that hold its value are 0."
    if len(form.fallbacks) > MOST_WRITTEN_OUT:
        yield "The model file also has terms for blanks and levels that training never met."
    if any(isinstance(variable, Categorical) and variable.nearest for variable in model.variables):
        yield "Where the levels are numbers, any other number takes the nearest level."
    if note := caveat(model):
        yield note
