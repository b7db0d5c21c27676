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
    written = equation(with_labels(model))
    lines = [r"\begin{document}"]
    if model.per_point is not None:
        lines += [*_card(card(model)), ""]
    for output in range(1 if written.shared else len(written.subjects)):
        lines += [*_equation(written, output), "", *_table(written, output), ""]
    for function in written.functions:
        name = rf"\text{{{_escaped(function.name)}}}"
        lines += _aligned_sum(name, _number(function.constant, 6), function.terms, 0)
    lines += [*map(_escaped, _footnotes(model, written)), r"\end{document}", ""]
    body = "\n".join(lines)
    return "\n".join([_PREAMBLE, *_character_fallbacks(body), body])


def _escaped(text: str) -> str:
    return one_line(text).translate(_ESCAPES)


def _number(value: float, digits: int = 4) -> str:
    mantissa, _, power = f"{value + 0.0:.{digits}g}".partition("e")
    return rf"{mantissa} \times 10^{{{int(power)}}}" if power else mantissa


def _character_fallbacks(body: str) -> Iterator[str]:
    """Print the code point of any character that pdfLaTeX lacks, since it would stop there."""
    for character in sorted(c for c in set(body) if not c.isascii()):
        code = f"{ord(character):04X}"
        yield (
            rf"\ifPDFTeX\ifcsname u8:\detokenize{{{character}}}\endcsname\else"
            rf"\DeclareUnicodeCharacter{{{code}}}{{[U+{code}]}}\fi\fi"
        )


def _equation(written: Equation, output: int) -> Iterator[str]:
    symbol = "z" if written.ratio else r"\hat{y}"
    if written.shared:
        for subject, intercept in zip(written.subjects, written.intercept, strict=True):
            yield rf"$z = {_number(intercept, 6)} + s$ is the {_escaped(subject)}.\par"
        symbol, start = "s", "0"
    else:
        subject = (
            written.subjects[output] if written.ratio else f"expected {written.subjects[output]}"
        )
        yield f"${symbol}$ is the {_escaped(subject)}."
        start = _number(written.intercept[output], 6)
    if len(written.terms) > MOST_WRITTEN_OUT:
        yield from _aligned_sum(
            symbol, start + r" + \sum \text{coefficient} \times \text{term}", (), output
        )
    else:
        yield from _aligned_sum(symbol, start, written.terms, output)


def _aligned_sum(symbol: str, start: str, terms: Sequence[Term], output: int) -> Iterator[str]:
    yield r"\begin{align*}"
    yield f"{symbol} = {{}} & {start}"
    for term in (term for term in terms if term.coefficient[output]):
        sign, size = "-" if term.coefficient[output] < 0 else "+", abs(term.coefficient[output])
        yield rf"\\ & {sign} {_number(size)} \times \text{{{_escaped(term.factor)}}}"
    yield r"\end{align*}"


def _table(written: Equation, output: int) -> Iterator[str]:
    def cell(value: float, digits: int) -> str:
        return "" if math.isnan(value) else f"${_number(value, digits)}$"

    def row(term: Term) -> str:
        size = cell(term.ratios[output] if written.ratio else term.effect[output], 3)
        cells = [
            _escaped(term.factor),
            cell(term.coefficient[output], 4),
            _escaped(term.contrast),
            size,
        ]
        return " & ".join(cells) + r" \\"

    ragged = r">{\raggedright\arraybackslash}p"
    last = r">{\raggedleft\arraybackslash}p{0.16\linewidth}"
    yield rf"\begin{{longtable}}{{{ragged}{{0.32\linewidth}}r{ragged}{{0.26\linewidth}}{last}}}"
    yield rf"\toprule Term & Coefficient & Contrast & {(written.ratio or 'effect').capitalize()} \\"
    yield r"\midrule \endhead \bottomrule \endfoot"
    if not written.shared:
        yield rf"Intercept & ${_number(written.intercept[output], 6)}$ & & \\"
    yield from map(row, written.rows)
    if 0 < len(written.fallbacks) <= MOST_WRITTEN_OUT:
        yield r"\midrule \multicolumn{4}{l}{\emph{For values that training never met}} \\"
        yield from map(row, written.fallbacks)
    yield r"\end{longtable}"


def _card(points: Card) -> Iterator[str]:
    yield _escaped(points.instructions)
    yield r"\begin{longtable}{llr} \toprule Variable & If it is & Points \\ \midrule \endhead"
    for item in points.items:
        for row, (label, count) in enumerate(item.rows):
            yield rf"{'' if row else _escaped(item.variable)} & {_escaped(label)} & ${count}$ \\"
    yield r"\bottomrule \end{longtable}"
    yield f"The total gives {_escaped(points.meaning)}."
    yield r"\begin{longtable}{rr} \toprule Total & Risk \\ \midrule \endhead"
    yield from (rf"${total}$ & {_escaped(risk_percent(risk))} \\" for total, risk in points.risks)
    yield r"\bottomrule \end{longtable}"


def _footnotes(model: ModelData, written: Equation) -> Iterator[str]:
    yield from written.remarks
    if rule := decision_rule(model):
        yield rule
    yield f"Fitted to {model.rows:,} rows. Coefficients are rounded for print."
    if model.variables:
        yield "A term in square brackets is 1 where it holds and 0 elsewhere."
        yield "Where a number is blank, the terms that hold its value are 0."
    if len(written.fallbacks) > MOST_WRITTEN_OUT:
        yield "The model file also has terms for blanks and levels that training never met."
    if any(isinstance(variable, Categorical) and variable.nearest for variable in model.variables):
        yield "Where the levels are numbers, any other number takes the nearest level."
    if note := caveat(model):
        yield note
