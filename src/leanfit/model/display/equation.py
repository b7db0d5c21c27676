"""A model as an equation or a table, with levels against a reference and numbers per round unit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from leanfit.data.wording import listing
from leanfit.expression.nodes import Value
from leanfit.model.definition.arithmetic import contribution_at
from leanfit.model.definition.fields import Categorical, ModelData, Numeric, Pair, Predictor
from leanfit.model.definition.levels import in_order
from leanfit.model.definition.shapes import Line, minus, number_text, scaled
from leanfit.model.definition.transform import origin, quartiles, recentred_variable, unit
from leanfit.model.display.labels import with_labels

if TYPE_CHECKING:
    import pandas as pd

TermKind = Literal["number", "step", "special", "level", "blank", "unseen", "pair", "summary"]


@dataclass(frozen=True)
class Term:
    """One term of the equation, which adds coefficient × factor.

    A summary only describes a curve, so its coefficient is NaN. A pair has no single effect, so its
    effect is NaN.
    """

    variable: str
    kind: TermKind
    factor: str  # Examples are "(Age − 54)" and "[Sex = M]".
    coefficient: Value
    contrast: str  # Examples are "per 10" and "M vs F".
    effect: Value  # This is the change in the sum that `contrast` describes.

    @property
    def ratios(self) -> Value:
        return tuple(math.exp(min(effect, 709)) for effect in self.effect)  # More would overflow.


@dataclass(frozen=True)
class PairFactor:
    """A factor of a pair that has several terms, and so is written as a named function."""

    name: str  # An example is "f1(Age)".
    constant: float
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Equation:
    """A model written out for reading. Its values have one number for each subject."""

    subjects: tuple[str, ...]  # These say what each sum is.
    shared: bool  # The sums differ in their intercepts alone.
    ratio: str | None  # This names a term's ratio, and is None where only its effect has meaning.
    intercept: Value  # Every number is at its origin here, and every level at its reference.
    terms: tuple[Term, ...]  # The strongest variable comes first, and the pairs come last.
    summaries: tuple[Term, ...]  # These compare each curve's upper and lower quartiles.
    fallbacks: tuple[Term, ...]  # These are for the blanks and levels that training never met.
    functions: tuple[PairFactor, ...]
    remarks: tuple[str, ...]  # Without these sentences, the terms would mislead.

    @property
    def rows(self) -> list[Term]:
        """List the terms for a table, with each variable's summary before its own terms."""
        waiting = {summary.variable: [summary] for summary in self.summaries}
        return [row for term in self.terms for row in (*waiting.pop(term.variable, ()), term)]


@dataclass(frozen=True)
class _Draft:
    """A term whose effect does not yet include the variable's pairs."""

    kind: TermKind
    factor: str
    coefficient: Value
    contrast: str
    between: tuple[Any, Any]  # The contrast compares these two cells.
    change: float = 1.0  # The factor changes by this much between them.


_BLANK, _OTHER = math.nan, None  # These cells are neither a number nor a named level.


def equation(model: ModelData) -> Equation:
    """Write the model out as terms. An imputed blank adds its number's terms too."""
    words, intercept = model.kind.words, np.array(model.intercept, dtype=float)
    terms, summaries, fallbacks = list[Term](), list[Term](), list[Term]()
    for variable in model.variables:
        imputed = model.imputes(variable)
        shifted, constant = recentred_variable(variable, imputed)
        intercept += constant
        for draft in (*_summaries(variable), *_drafts(shifted, imputed)):
            term = _term(model, variable, draft)
            if draft.kind == "summary":
                summaries.append(term)
            elif _is_unseen_in_training(draft, variable):
                fallbacks.append(term)
            else:
                terms.append(term)
    functions: list[PairFactor] = []
    for pair in model.pairs:
        terms.append(_pair_term(model, pair, functions))
    return Equation(
        subjects=tuple(words.subjects(model)),
        shared=model.kind.abilities.thresholds,
        ratio=words.ratio(model),
        intercept=words.as_shown(tuple(intercept.tolist())),
        terms=tuple(terms),
        summaries=tuple(summaries),
        fallbacks=tuple(fallbacks),
        functions=tuple(functions),
        remarks=tuple(_remarks(model)),
    )


def _is_unseen_in_training(draft: _Draft, variable: Predictor) -> bool:
    if draft.kind == "unseen":
        return isinstance(variable, Categorical) and not variable.pooled_share
    return draft.kind == "blank" and not variable.blank_share


def _drafts(variable: Predictor, imputed: bool) -> Iterator[_Draft]:
    """Give the terms of a variable that contributes 0 at its origin or its reference."""
    if isinstance(variable, Categorical) and variable.separator:
        yield from _tick_drafts(variable)
        return
    name, start = variable.name, _baseline_cell(variable)
    against = variable.shape.label_at(start) if isinstance(variable, Numeric) else start

    def indicator(kind: TermKind, condition: str, subject: str, value: Value, cell: Any) -> _Draft:
        return _Draft(
            kind, f"[{name} {condition}]", value, f"{subject} vs {against}", (start, cell)
        )

    if isinstance(variable, Numeric):
        for piece in variable.shape.pieces(name, start, unit(variable)):
            yield _Draft(**vars(piece))
        for special in variable.specials:
            number = number_text(special.number)
            yield indicator("special", f"= {number}", number, special.value, special.number)
        against = "the imputed value" if imputed else against
    else:
        for level in in_order(variable):
            if level != start:
                yield indicator("level", f"= {level}", level, variable.levels[level], level)
    if not imputed or any(variable.blank):
        yield indicator("blank", "is blank", "(blank)", variable.blank, _BLANK)
    if isinstance(variable, Categorical) and not variable.nearest:
        word = "rare or unseen" if variable.pooled_share else "unseen"
        yield indicator("unseen", f"is {word}", f"({word} level)", variable.default, _OTHER)


def _tick_drafts(variable: Categorical) -> Iterator[_Draft]:
    name, cells = variable.name, (_OTHER, _OTHER)  # Ticks are in no pair, which would read these.
    for answer, value in variable.levels.items():
        yield _Draft("level", f"[{name} has {answer}]", value, f"{answer} vs not", cells)
    if any(variable.blank):
        yield _Draft("blank", f"[{name} is blank]", variable.blank, "(blank) vs not", cells)


def _summaries(variable: Predictor) -> Iterator[_Draft]:
    """Give the contrast between a curve's quartiles, which shows its strength in one row."""
    if isinstance(variable, Numeric) and variable.shape.needs_summary:
        low, _, high = quartiles(variable)
        if low < high:
            change = minus(_contribution_of(variable, high), _contribution_of(variable, low))
            contrast = f"{number_text(high)} vs {number_text(low)} (upper vs lower quartile)"
            yield _Draft("summary", variable.name, change, contrast, (low, high))


def _term(model: ModelData, variable: Predictor, draft: _Draft) -> Term:
    """Complete a draft. A paired variable's effect is taken at its partners' baselines."""
    effect, partners = scaled(draft.coefficient, draft.change), {}
    for pair in (pair for pair in model.pairs if variable.name in pair.names):
        own, other = sorted(model.factors(pair), key=lambda one: one.name != variable.name)
        start = _baseline_cell(model.variables[model.names.index(other.name)])
        [before], [after] = (_contribution_of(own, cell) for cell in draft.between)
        effect = minus(
            effect, scaled(pair.value, (before - after) * _contribution_of(other, start)[0])
        )
        partners[other.name] = number_text(start) if isinstance(other, Numeric) else start
    where = " and ".join(f"{name} = {start}" for name, start in partners.items())
    contrast = f"{draft.contrast}, at {where}" if where else draft.contrast
    shown = model.kind.words.as_shown
    coefficient = scaled(effect, math.nan) if draft.kind == "summary" else draft.coefficient
    return Term(
        variable.name, draft.kind, draft.factor, shown(coefficient), contrast, shown(effect)
    )


def _baseline_cell(variable: Predictor) -> Any:
    """Give the value that contrasts start from: a number's origin, or the reference level."""
    return origin(variable) if isinstance(variable, Numeric) else variable.reference


def _contribution_of(variable: Predictor, cell: Any) -> Value:
    """Give the contribution of a number, a level, `_BLANK` or `_OTHER`."""
    if isinstance(variable, Numeric):
        return tuple(contribution_at(variable, [cell])[0].tolist())
    return variable.blank if cell is _BLANK else variable.levels.get(cell, variable.default)


def _pair_term(model: ModelData, pair: Pair, functions: list[PairFactor]) -> Term:
    """Write a pair as one product. Any named function that it needs is appended to `functions`."""
    (a, first), (b, second) = (_pair_factor(model, f, functions) for f in model.factors(pair))
    coefficient = model.kind.words.as_shown(scaled(pair.value, a * b))
    name, no_effect = " × ".join(pair.names), scaled(coefficient, math.nan)
    return Term(name, "pair", f"{first} × {second}", coefficient, "pair", no_effect)


def _pair_factor(
    model: ModelData, factor: Predictor, functions: list[PairFactor]
) -> tuple[float, str]:
    """Give a multiplier and the text of one factor of a pair.

    A factor of a single term is written in place. Any other gets a name, such as f1(Age), and its
    definition is appended to `functions`.
    """
    imputed = model.imputes(factor)
    shifted, [constant] = recentred_variable(factor, imputed)
    terms = [
        Term(factor.name, d.kind, d.factor, d.coefficient, d.contrast, (math.nan,))
        for d in _drafts(shifted, imputed)
        if d.coefficient[0] and not _is_unseen_in_training(d, factor)
    ]
    if len(terms) == 1 and constant == 0:
        return terms[0].coefficient[0], terms[0].factor
    functions.append(PairFactor(f"f{len(functions) + 1}({factor.name})", constant, tuple(terms)))
    return 1.0, functions[-1].name


def bends_and_pairs(model: ModelData, most: int | None = None) -> str:
    """Say which variables are bent or paired, if any are. Name at most `most` of each kind."""
    numbers = [v for v in model.variables if isinstance(v, Numeric)]
    bent = [f"{v.name} ({v.shape.name})" for v in numbers if not isinstance(v.shape, Line)]
    paired = [" with ".join(pair.names) for pair in model.pairs]
    lists = {"Not straight": bent, "Paired": paired}
    said = {label: listing(items, most or len(items)) for label, items in lists.items() if items}
    return " ".join(f"{label}: {items}." for label, items in said.items())


def _remarks(model: ModelData) -> Iterator[str]:
    plainly_stepped = not model.pairs and set(model.shapes.values()) == {"steps"}
    if not plainly_stepped and (sentence := bends_and_pairs(model)):
        yield sentence
    numbers = [v for v in model.variables if isinstance(v, Numeric)]
    paired = {name for pair in model.pairs for name in pair.names}
    changed = (
        v for v in numbers if v.name in paired or v.shape.is_changed_by_clipping(v.low, v.high)
    )
    if limits := [text for variable in changed if (text := _limits_text(variable))]:
        yield f"A number beyond its limits counts as the nearer one: {'; '.join(limits)}."
    if any(variable.specials for variable in numbers):
        yield "Where a number has a special value, with a term of its own, its other terms are 0."
    if recipe := model.kind.words.recipe(model):
        yield recipe


def _limits_text(variable: Numeric) -> str:
    name, low, high = variable.name, variable.low, variable.high
    if low is None:
        return "" if high is None else f"{name} at most {number_text(high)}"
    if high is None:
        return f"{name} at least {number_text(low)}"
    return f"{name} {number_text(low)} to {number_text(high)}"


def equation_text(model: ModelData) -> str:
    written = equation(with_labels(model))

    def block(title: str, start: str, terms: Sequence[Term], i: int) -> str:
        lines = [f"{title}:", f"  {start}"]
        for term in terms:
            if coefficient := term.coefficient[i]:
                sign = "+" if coefficient > 0 else "−"
                lines.append(f"  {sign} {abs(coefficient):.4g} × {term.factor}")
        return "\n".join(lines)

    def signed(number: float) -> str:
        return f"{'−' if number < 0 else ''}{abs(number):.6g}"

    named = [f"z, the {subject}" if written.ratio else subject for subject in written.subjects]
    starts = list(zip(named, map(signed, written.intercept), strict=True))
    if written.shared:
        blocks = ["\n".join(f"{title}: {start} + s" for title, start in starts)]
        blocks.append(block("s", "0", written.terms, 0))
    else:
        blocks = [block(title, start, written.terms, i) for i, (title, start) in enumerate(starts)]
    blocks += [block(f.name, signed(f.constant), f.terms, 0) for f in written.functions]
    return "\n\n".join(filter(None, [*blocks, "\n".join(written.remarks)]))


def equation_frame(model: ModelData) -> "pd.DataFrame":
    """Tabulate the terms, with a block for each target, class or threshold."""
    import pandas as pd

    written, rows = equation(model), []
    # Ordered classes have a threshold above all but the last, and others are set against the first.
    classes = model.classes[:-1] if written.shared else model.classes[1:]
    for i, label in enumerate(classes or model.targets):
        rows.append((label, "(intercept)", "", written.intercept[i], math.nan))
        if not written.shared or i == len(classes) - 1:  # Shared terms are listed once, at the end.
            for term in written.rows:
                size = term.ratios[i] if written.ratio else term.effect[i]
                whose = "" if written.shared else label
                rows.append((whose, term.variable, term.contrast, term.coefficient[i], size))
    first = "target" if not classes else "above" if written.shared else "class"
    last = (written.ratio or "effect").replace(" ", "_")
    frame = pd.DataFrame(rows, columns=[first, "variable", "contrast", "coefficient", last])
    return frame if len(model.outputs) > 1 else frame.drop(columns=first)
