"""The subcommands `predict`, `validate`, `update` and `export`, which use a saved model."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from leanfit.cli.console import emit, finding_text, note, say
from leanfit.cli.options import AsJson, ModelPath, TablePath, with_options
from leanfit.errors import InputError
from leanfit.findings import Finding
from leanfit.settings import ExportOptions, PredictOptions, ValidationOptions

OutPath = Annotated[
    str | None, typer.Option("-o", "--out", metavar="OUT", help="Write here, not to stdout.")
]


@with_options(PredictOptions)
def predict(
    model: ModelPath, file: TablePath, options: PredictOptions, out: OutPath = None
) -> None:
    """Add the model's prediction to each row of a file."""
    from leanfit.files import PathLike, check_file, write_file, write_or_keep
    from leanfit.model.file import locate
    from leanfit.model.fitted import load
    from leanfit.model.prediction.predict import score_rows

    fitted = load(model)
    inputs = (locate(model), file, options.join)
    out = None if out == "-" else out
    if out is not None:
        check_file(out, inputs)
    scored = score_rows(fitted, file, options)

    def write(path: PathLike | None) -> tuple[Finding, ...]:
        parts, findings = scored.table_parts(path)
        if path is None:
            for part in parts:
                emit(part)
        else:
            write_file(path, parts, inputs)
        return findings

    findings = write(None) if out is None else write_or_keep(out, write)
    for finding in findings:
        note(finding_text(finding))


@with_options(ValidationOptions)
def validate(
    model: ModelPath,
    file: TablePath,
    options: ValidationOptions,
    out: Annotated[
        str | None, typer.Option("-o", "--out", metavar="DIR", help="Also write a report here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model's performance, calibration and drift on new rows; with no outcome, drift."""
    from leanfit.model.fitted import load

    fitted = load(model)  # A faulty model is reported before the slow imports below.

    from leanfit.cli.validation import validation_text
    from leanfit.files import check_folder, write_folder
    from leanfit.report import summary
    from leanfit.validation import validate as validation

    if out is not None:
        # Writing a folder replaces all that leanfit wrote there before.
        if Path(out, "model.json").expanduser().exists():
            raise InputError(f"{out} holds a study and its model. Name another folder with --out.")
        check_folder(out)
    validated = validation.validate_or_monitor(fitted, file, options)
    json = summary.encode(summary.validation_summary(validated))
    if out is not None:
        from leanfit.report.render import validation_report

        write_folder(out, {**validation_report(validated).files(), "summary.json": json})
    if as_json:
        emit(json)
    else:
        say(validation_text(validated))
    if out is not None:
        show = note if as_json else say  # JSON must be all that stdout holds.
        show(f"Report: {Path(out, 'report.html')}")


@with_options(ValidationOptions, but=("by", "compare"))
def update(
    model: ModelPath,
    file: TablePath,
    options: ValidationOptions,
    out: Annotated[str, typer.Option("-o", "--out", metavar="NEW", help="The new model file.")],
) -> None:
    """Recalibrate a model to the labelled rows of a new site or year."""
    from leanfit.cli.validation import update_text
    from leanfit.files import check_file, write_file
    from leanfit.model.file import encode, locate
    from leanfit.model.fitted import load
    from leanfit.validation import update as updating

    fitted = load(model)
    inputs = (locate(model), file, options.join)
    check_file(out, inputs)
    updated = updating.update(fitted, file, options)
    write_file(out, encode(updated.model), inputs)
    say(f"{update_text(updated)}\n\nModel: {out}")


@with_options(ExportOptions)
def export(
    model: ModelPath,
    options: ExportOptions,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="sql, python, r, xlsx, latex or scorecard. Default: by the extension of OUT.",
        ),
    ] = None,
    out: OutPath = None,
) -> None:
    """Write a model as SQL, Python, R, an Excel calculator, LaTeX or a scorecard."""
    from leanfit.files import write_file
    from leanfit.model.export.formats import choose_format, remark, render
    from leanfit.model.file import locate
    from leanfit.model.fitted import load

    out = None if out == "-" else out
    format = choose_format(format, out)
    fitted = load(model)
    content = render(fitted, format, out, options.given())
    data = content.encode() if isinstance(content, str) else content
    if out is not None:
        write_file(out, data, [locate(model)])
    elif isinstance(content, bytes) and sys.stdout.isatty():
        raise InputError("A workbook cannot be shown here. Name a file: -o calculator.xlsx")
    else:
        emit(data)
    if caveat := remark(fitted, format, options.given()):
        note(f"! {caveat}")
