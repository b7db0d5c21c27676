"""A model as JSON, for `predict.js` to evaluate in the report's calculator."""

from dataclasses import asdict
from importlib.resources import files
from typing import Any

from leanfit.expression.nodes import (
    Among,
    Call,
    Cases,
    Cell,
    Expression,
    Lookup,
    Matrix,
    Output,
    Step,
)
from leanfit.model.definition.fields import ModelData
from leanfit.model.export.program import Program
from leanfit.model.export.readings import BLANKS, KINDS, Reading
from leanfit.model.prediction.intervals import has_intervals
from leanfit.model.prediction.notes import MORE_NOTES, MOST_NOTES


def script() -> str:
    """Give the script that defines `leanfit.predict(recipe, row)`."""
    return files(__package__).joinpath("predict.js").read_text(encoding="utf-8")


def recipe(model: ModelData) -> dict[str, Any]:
    """Give all that the script needs to predict, ready for JSON."""
    program = Program.of(model, interval=has_intervals(model))
    steps = {step: index for index, step in enumerate(program.steps)}
    columns = {reading.column: index for index, reading in enumerate(program.readings)}

    def tree(node: Expression) -> Any:
        match node:
            case tuple():
                return node[0] if len(node) == 1 else ["value", *node]
            case Cell(reading="ticked"):
                return ["ticked", columns[node.column], node.place]
            case Cell():
                return ["cell", columns[node.column], node.reading]
            case Step():
                return ["step", steps[node]]
            case Output():
                return ["step", steps[node.step], node.index]
            case Cases():
                return ["cases", *map(tree, node.parts)]
            case Lookup():
                values = [tree(value) for value in node.entries.values()]
                return ["lookup", tree(node.cell), list(node.entries), values, tree(node.otherwise)]
            case Among():
                return ["among", tree(node.cell), list(node.keys)]
            case Matrix():
                return ["matrix", *node.values.tolist()]
            case Call():
                return [node.function, *map(tree, node.arguments)]
        return node

    return {
        "blanks": BLANKS,
        "readings": [_reading(reading) for reading in program.readings],
        "steps": [tree(step.expression) for step in steps],
        "results": [[name, tree(result)] for name, result in program.results.items()],
        "flags": [[columns[r.variable], r.reason, tree(r.condition)] for r in program.note_rules],
        "mostNotes": MOST_NOTES,
        "more": MORE_NOTES,
    }


def _reading(reading: Reading) -> dict[str, Any]:
    """Turn a reading into JSON, without its empty fields.

    Tables become lists of pairs, since a key may be a number or a word such as __proto__.
    """
    given = {name: value for name, value in asdict(reading).items() if value and name != "levels"}
    listed = {k: list(v.items()) if isinstance(v, dict) else v for k, v in given.items()}
    return listed | {"kind": KINDS[type(reading)]}
