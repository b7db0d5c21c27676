"""Every option, declared once. The flags, the keywords and the app's fields are made from these.

Each class holds the options of a command, or those that several share. `Options` are those of
`run`, and `Settings` are the same once every open choice has been made. `declaration.py` says what
a declaration holds, and `parsers.py` which kinds of value there are.
"""

from dataclasses import dataclass
from typing import Any, Self

from leanfit import parsers as takes
from leanfit.declaration import Declared, option

# The catalogues of families, methods and metrics are too slow to import for `--help`. A test keeps
# these names equal to theirs.
_FAMILIES = {
    "binary": "Yes or no",
    "regression": "A number",
    "count": "A count",
    "multiclass": "Classes with no order",
    "ordinal": "Ordered grades",
    "survival": "A time to an event",
}
_METHODS = {
    "kbest": "The strongest variables, taken singly",
    "stepwise": "Forward selection",
    "relaxed": "Relaxed lasso",
    "lasso": "Lasso",
    "elastic-net": "Elastic net",
    "ridge": "Ridge",
    "pca": "Principal components",
    "pls": "Partial least squares",
    "additive": "Curves, steps and pairs",
}
_METRICS = {
    "auprc": "Area under the precision-recall curve",
    "auroc": "Area under the ROC curve",
    "log-loss": "Log loss",
    "brier": "Brier score",
    "balanced-accuracy": "Balanced accuracy",
    "c-index": "C index",
    "rmse": "Root mean squared error",
    "mae": "Mean absolute error",
    "r2": "R²",
    "deviance": "Deviance",
}
_SHAPES = {
    "auto": "As the rows show",
    "line": "A straight line",
    "log": "A line in its logarithm",
    "curve": "A smooth curve",
    "steps": "Steps",
}


@dataclass(frozen=True, kw_only=True)
class FileOptions(Declared):
    """The options that settle an ambiguous file, for every command that reads one."""

    sheet: str | None = option("Sheet", "The sheet of a workbook.", takes.text("NAME"), "File")
    encoding: str | None = option(
        "Text encoding", "The text encoding, such as cp1250.", takes.text("NAME"), "File"
    )
    decimal: str | None = option(
        "Decimal mark",
        "The decimal mark.",
        takes.choice({".": "A point, as in 1.5", ",": "A comma, as in 1,5"}),
        "File",
    )
    no_header: bool = option(
        "The columns have no names",
        "The first row is data. The columns are numbered.",
        takes.SWITCH,
        "File",
        default=False,
    )
    header_rows: int | None = option(
        "Rows of names",
        "How many rows, 1 or 2, hold the names of the columns.",
        takes.whole(1, 2),
        "File",
    )
    transpose: bool | None = option(
        "People are in columns",
        "Each column is a person, and each row a variable.",
        takes.SWITCH,
        "File",
    )
    join: Any = option(
        "Second table", "A second table, whose columns are added.", takes.FILE, "File"
    )
    join_sheet: str | None = option(
        "Sheet of the second table", "The sheet of the second table.", takes.text("NAME"), "File"
    )
    on: str | None = option(
        "Match the tables by",
        "The column that matches the rows of the second table, or A=B if it is called B there.",
        takes.COLUMN,
        "File",
    )


@dataclass(frozen=True, kw_only=True)
class ResultOptions(Declared):
    """The options that say what a saved model gives for each row, in `predict` and exports."""

    horizon: float | None = option(
        "Predict the risk by",
        "For a time to an event: the risk by this time instead.",
        takes.number("TIME", above_zero=True),
        "Output",
    )
    reasons: int | None = option(
        "Reasons for each prediction",
        "Also name this many variables that raise each prediction most.",
        takes.whole(0, metavar="K"),
        "Output",
    )
    score: bool = option(
        "Add a scorecard's score",
        "For a model of steps: also give the total of its scorecard.",
        takes.SWITCH,
        "Output",
        default=False,
    )
    pdo: float | None = option(
        "Points to double the odds",
        "A scorecard's points to double the odds. Default: 20.",
        takes.number(),
        "Output",
    )
    base_score: float | None = option(
        "Base score", "The score at the base odds. Default: 600.", takes.number(), "Output"
    )
    base_odds: float | None = option(
        "Base odds", "The odds against the event. Default: 50.", takes.number(), "Output"
    )


@dataclass(frozen=True, kw_only=True)
class PredictOptions(ResultOptions, FileOptions):
    """The options of `predict`."""

    interval: bool = option(
        "Add 95% intervals",
        "Also give a lower and an upper end: for a number's outcome, or for the mean risk of "
        "people with these values.",
        takes.SWITCH,
        "Output",
        default=False,
    )


@dataclass(frozen=True, kw_only=True)
class ExportOptions(ResultOptions):
    """The options of `export`. Each format takes only some."""

    table: str = option(
        "Table in the database",
        "The table that SQL reads.",
        takes.text("NAME"),
        "Output",
        default="data",
    )
    dialect: str | None = option(
        "Database",
        "mysql, sqlserver, bigquery, snowflake, spark or oracle. "
        "Default: SQL that SQLite, DuckDB and PostgreSQL all run.",
        takes.text("NAME"),
        "Output",
    )
    key: tuple[str, ...] = option(
        "Column to return",
        "SQL returns only this column with its results.",
        takes.COLUMN,
        "Output",
        repeats=True,
    )


@dataclass(frozen=True, kw_only=True)
class RowOptions(FileOptions):
    """The options that `validate` shares with `run`."""

    target: tuple[str, ...] = option(
        "What to predict",
        "The outcome. Repeat it for several numeric outcomes.",
        takes.COLUMN,
        repeats=True,
    )
    positive: str | None = option(
        "The event", "The event class; of many, this against the rest.", takes.text("VALUE")
    )
    blank_means: str | None = option(
        "What a blank outcome means",
        "The value that a blank outcome stands for, such as 0. Default: it is not known.",
        takes.text("VALUE"),
    )
    drop_blank: bool = option(
        "Leave out rows with no outcome",
        "Leave out the rows that lack an outcome or its time, even if they differ from the rest.",
        takes.SWITCH,
        default=False,
    )
    time: tuple[str, ...] = option(
        "End of follow-up",
        "The time or date of the event or last contact. The outcome is then the status. "
        "Of several columns, each row takes the first that is not blank.",
        takes.COLUMN,
        repeats=True,
    )
    start: str | None = option(
        "Start of follow-up",
        "The date, age or time at which a row's values became known. The risk runs from then.",
        takes.column_or({"none": "The time already counts from the moment of prediction"}),
    )
    predict_at: str | None = option(
        "When the model is to be used",
        "Where a person's rows are visits: at the first, at every one, or so long after the "
        "first. Or each row has a follow-up of its own.",
        takes.number_or(
            {"first": "At the first visit", "every": "At every visit", "row": "Rows are no visits"},
            "TIME",
        ),
    )
    drop_reversed: bool = option(
        "Leave out rows that end before they start",
        "Leave out the rows whose follow-up ends before it starts.",
        takes.SWITCH,
        default=False,
    )
    censored: tuple[str, ...] = option(
        "Status that means no event",
        "The status of no event. Any third status competes. With none, all are events.",
        takes.text("VALUE"),
        repeats=True,
    )
    horizon: float | None = option(
        "Predict the risk by",
        "The time by which a risk is predicted.",
        takes.number("TIME", above_zero=True),
        in_estimators=True,
    )
    time_unit: str | None = option(
        "Unit of the time",
        "The unit in which follow-up is given.",
        takes.choice({unit: unit.title() for unit in ("days", "weeks", "months", "years")}),
    )
    exposure: str | None = option(
        "Counted over", "What each count was counted over, such as years.", takes.COLUMN
    )
    weights: str | None = option("Weights", "How many people each row stands for.", takes.COLUMN)
    weights_are: str | None = option(
        "What the weights are",
        "Whether the weights count people who were seen, or are a survey's.",
        takes.choice({"counts": "Counts of people", "sampling": "Sampling weights"}),
    )
    prevalence: float | None = option(
        "Prevalence in the population",
        "Of a case-control sample: the share of events in the population.",
        takes.share("3%", above_zero=True),
    )
    groups: str | None = option(
        "Rows that belong together",
        "Rows that share a value stay together in every split and resample.",
        takes.column_or({"none": "Every row stands alone"}, "COL[:stem]|none"),
    )
    by: tuple[str, ...] = option(
        "Subgroups",
        "Also give performance per subgroup, per band of a number, or per month or year of a date.",
        takes.COLUMN,
        "Output",
        repeats=True,
    )
    compare: str | None = option(
        "Existing score to compare with",
        "An existing score or risk, to set beside the model.",
        takes.COLUMN,
        "Output",
    )
    ordered: tuple[str, ...] = option(
        "Order of a column's answers",
        "A column's answers from the lowest, as in pain=none,some,much.",
        takes.column_and_value("COL=A,B,C"),
        repeats=True,
        in_estimators=True,
    )
    seed: int = option(
        "Random seed",
        "Seeds all resampling.",
        takes.whole(0, 2**32 - 1),
        "Resampling",
        default=42,
        in_estimators=True,
    )


@dataclass(frozen=True, kw_only=True)
class ValidationOptions(RowOptions):
    """The options of `validate` and `update`."""

    representative: bool = option(
        "The rows are like their population",
        "The rows were taken as they came, and not chosen as cases and controls.",
        takes.SWITCH,
        default=False,
    )


@dataclass(frozen=True, kw_only=True)
class Options(RowOptions):
    """The options of `run`. None and () leave a choice to the protocol and the table."""

    family: str | None = option(
        "Kind of outcome",
        f"{', '.join(_FAMILIES)}. Default: by the outcome's values.",
        takes.choice(_FAMILIES, "NAME"),
        in_estimators=True,
    )
    levels: tuple[str, ...] = option(
        "Order of the grades",
        "Ordered classes, from the lowest.",
        takes.text("CLASS"),
        repeats=True,
    )
    order: str | None = option(
        "Date of each row",
        "The rows' time. Splits then follow it.",
        takes.column_or(
            {
                "none": "The rows are in no order",
                "rows": "The rows run from the earliest to the latest",
                "reversed": "The latest row comes first",
            }
        ),
    )
    drop: tuple[str, ...] = option(
        "Columns to leave out",
        "Leave out. Takes patterns such as '*_volume'.",
        takes.COLUMNS,
        repeats=True,
        in_estimators=True,
    )
    only: tuple[str, ...] = option(
        "The only columns to use",
        "Use only these.",
        takes.COLUMNS,
        repeats=True,
        in_estimators=True,
    )
    categorical: tuple[str, ...] = option(
        "Columns of categories",
        "Treat as levels.",
        takes.COLUMNS,
        repeats=True,
        in_estimators=True,
    )
    numeric: tuple[str, ...] = option(
        "Columns of numbers",
        "Treat as numbers.",
        takes.COLUMNS,
        repeats=True,
        in_estimators=True,
    )
    ticks: tuple[str, ...] = option(
        "Columns with several answers in a cell",
        "Each answer in a cell, as in 1,4, is a tick.",
        takes.COLUMNS,
        repeats=True,
        in_estimators=True,
    )
    missing: tuple[str, ...] = option(
        "Codes for not measured",
        "A code that means 'not measured'.",
        takes.column_and_value("[COL=]VALUE"),
        repeats=True,
        in_estimators=True,
    )
    labels: Any = option(
        "Names, units and words for values",
        "A table with the headings column, label, unit and values, as in 0=alive; 1=death.",
        takes.FILE,
        "Output",
    )
    test: tuple[str, ...] = option(
        "Rows to hold back",
        "Keep these rows out, to validate on. Also >=, >, <= and <.",
        takes.column_and_value("COL=VALUE"),
        repeats=True,
    )

    protocol: str = option(
        "Protocol",
        "A bundle of settings.",
        takes.choice({"default": "The default", "classic": "The classic nested lasso"}),
        "Model",
        default="default",
    )
    method: tuple[str, ...] = option(
        "Methods to try",
        f"{', '.join(_METHODS)}. Default: all.",
        takes.choice(_METHODS, "NAME"),
        "Model",
        repeats=True,
    )
    metric: str | None = option(
        "Score to judge by",
        "Two classes: auprc, auroc, log-loss, brier. Numbers: rmse, mae, r2, deviance. "
        "Classes: log-loss, auroc, brier, c-index. "
        "Times: c-index, auroc, brier. The first is the default.",
        takes.choice(_METRICS, "NAME"),
        "Model",
    )
    tolerance: float | None = option(
        "Gain to give up for a smaller model",
        "The share of the best model's gain that you would give up.",
        takes.share("5%"),
        "Model",
    )
    rule: str | None = option(
        "Another rule to choose by",
        "Recommend by this rule instead.",
        takes.choice({"one-se": "Within one standard error of the best", "best": "The best model"}),
        "Model",
    )
    max_size: float | None = option(
        "Most variables, or budget",
        "Recommend the best model of at most this many variables, or of this cost.",
        takes.number(),
        "Model",
    )
    shape: tuple[str, ...] = option(
        "Shape of a number's effect",
        "How a number may act. Default: auto.",
        takes.column_and_choice(_SHAPES, needs_column=False),
        "Model",
        repeats=True,
    )
    pairs: tuple[str, ...] = option(
        "Interactions",
        "Variables that may act together. Default: auto.",
        takes.text("auto|none|A:B", {"auto": "As the rows show", "none": "None"}),
        "Model",
        repeats=True,
    )
    monotone: tuple[str, ...] = option(
        "Known direction of an effect",
        "The prediction may only rise, or fall, with it.",
        takes.column_and_choice({"up": "It can only rise", "down": "It can only fall"}),
        "Model",
        repeats=True,
    )
    points: int | None = option(
        "Most points per variable on a card",
        "A card to add up, with at most this many points a variable.",
        takes.whole(1, 100),
        "Model",
    )
    keep: tuple[str, ...] = option(
        "Columns to keep in every model",
        "Force into every model.",
        takes.COLUMNS,
        "Model",
        repeats=True,
    )
    confound: tuple[str, ...] = option(
        "Confounds to adjust for",
        "Such as age or site. Variables must add to these, and the model does not need them.",
        takes.COLUMNS,
        "Model",
        repeats=True,
    )
    block: tuple[str, ...] = option(
        "Columns that are measured together",
        "A named block, such as a blood panel. It counts once, or has one cost.",
        takes.NAMED_COLUMNS,
        "Model",
        repeats=True,
    )
    costs: Any = option(
        "Cost of each variable",
        "Two columns, variable and cost. Size becomes total cost.",
        takes.FILE,
        "Model",
    )
    impute: str | None = option(
        "Filling of blanks",
        "How to fill blank numbers.",
        takes.choice({"mean": "With the mean", "iterative": "From the other variables"}),
        "Model",
    )

    repeats: int | None = option(
        "Repeats of cross-validation",
        "Repeats of the outer split. Default: 1 to 20.",
        takes.whole(1, 1000),
        "Resampling",
    )
    folds: int | None = option(
        "Folds that test the model", "Outer folds. Default: 5.", takes.whole(2), "Resampling"
    )
    inner_folds: int | None = option(
        "Folds that choose the model",
        "Inner folds. Default: 5, or 4 for a long table.",
        takes.whole(2),
        "Resampling",
        in_estimators=True,
    )
    permutations: int | None = option(
        "Shuffles for a p-value",
        "Shuffles of the outcome, for a p-value.",
        takes.whole(1, 100_000),
        "Resampling",
    )
    cv: Any = option(
        "Splitter", "A scikit-learn splitter for the outer loop.", takes.OBJECT, "Resampling"
    )
    jobs: int | None = option(
        "Processor cores",
        "Cores to use. Default: all.",
        takes.whole(1),
        "Resampling",
        affects_result=False,
    )
    scheduler: str | None = option(
        "Cluster", "Run on a Dask cluster.", takes.ADDRESS, "Resampling", affects_result=False
    )

    out: Any = option(
        "Output folder",
        "The output folder. Default: leanfit-<file stem>.",
        takes.OUTPUT_FOLDER,
        "Output",
        affects_result=False,
    )
    threshold: float | None = option(
        "Risk from which to act",
        "The model then also decides: it flags the rows whose risk reaches this.",
        takes.share("20%", above_zero=True),
        "Output",
    )
    alternatives: bool = option(
        "Would other variables do?",
        "Also find the best model of the same size without each variable or block of the model.",
        takes.SWITCH,
        "Output",
        default=False,
    )
    added_value: tuple[str, ...] = option(
        "New markers to test",
        "The model is chosen without these, and what each adds to it is measured.",
        takes.COLUMNS,
        "Output",
        repeats=True,
    )
    figures: tuple[str, ...] = option(
        "Figures as files",
        "Also write each figure.",
        takes.choice({"svg": "SVG", "png": "PNG", "pdf": "PDF"}),
        "Output",
        repeats=True,
        affects_result=False,
    )
    predictions: Any = option(
        "File of held-out predictions",
        "Write each row's held-out predictions.",
        takes.OUTPUT_FILE,
        "Output",
        affects_result=False,
    )

    @property
    def shaping(self) -> list[str]:
        """Name the given options that say how a number may act."""
        return [name for name in ("points", "monotone", "shape", "pairs") if getattr(self, name)]


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """The options, once the protocol and the table have made every choice that they left open.

    A new option is a setting at once, under its own name. Only what is worked out stands here.
    """

    methods: tuple[str, ...]
    metric: str
    impute: str
    repeats: int
    folds: int
    folds_wanted: int  # This exceeds `folds` when a class, or the groups, are too few.
    inner_folds: int
    permutations: int
    resamples: int  # This many resamples measure stability, and 0 leaves it out.
    reference: bool  # This says whether to fit the non-linear reference.
    splitter: str | None  # This describes `cv`.

    @classmethod
    def of(cls, options: Options, **worked_out: Any) -> Self:
        """Combine the options with what was worked out from them."""
        # Settings go to workers and name a checkpoint, so they hold no table, path or object.
        plain = {
            name: getattr(options, name)
            for name, declared in Options.declared().items()
            if declared.affects_result
            and not declared.names_a_place
            and declared.value.kind != "object"
        }
        return cls(**plain | worked_out)

    def recorded(self) -> dict[str, Any]:
        """Return how the models were chosen and tested. How the file was read is no part of it."""
        of_the_table = {
            name
            for name, declared in Options.declared().items()
            if declared.panel not in ("Model", "Resampling") or not declared.affects_result
        }
        left_out = (of_the_table - {"test"}) | {"method", "cv"}
        return {name: value for name, value in vars(self).items() if name not in left_out}
