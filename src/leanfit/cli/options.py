"""Make a subcommand's flags from the options' one declaration."""

import inspect
from collections.abc import Callable, Collection, Iterator
from functools import wraps
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from leanfit.declaration import Declared, Option
from leanfit.errors import InputError
from leanfit.flags import flag

Command = Callable[..., None]
_SHORT = {"--out": ["-o"]}  # The commands that use a model have this short flag too.
TablePath = Annotated[
    str, typer.Argument(metavar="FILE", help="CSV, Excel, Parquet, Stata, SPSS, SAS, or -.")
]
ModelPath = Annotated[
    str, typer.Argument(metavar="MODEL", help="A model file, or the output folder of a run.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]


class RefusingRepeats(TyperCommand):
    """A command that refuses a flag which is given twice, where Typer would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, typed = self.make_parser(ctx).parse_args(list(args))
        for parameter in typed:
            times = typed.count(parameter)
            if times > 1 and not (parameter.multiple or getattr(parameter, "is_flag", False)):
                raise InputError(
                    f"This takes one value, and was given {times}. Keep one of them.",
                    kind="option-repeated",
                    about=[max(parameter.opts, key=len).lstrip("-")],
                )
        return super().parse_args(ctx, args)


def with_options(
    kind: type[Declared], only: Collection[str] = (), but: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command a flag for each option of `kind`, or `only` for some, or for all `but` some.

    Typer makes flags from a function's signature, so the decorator writes one. The command gets
    the flags' values, parsed, as its parameter `options`.
    """
    declared = [
        option
        for name, option in kind.declared().items()
        if option.value.kind != "object" and (not only or name in only) and name not in but
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_flags(**given: Any) -> None:
            values = {option.name: _pop_value(option, given) for option in declared}
            command(options=kind.parse(**values), **given)

        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for parameter in inspect.signature(command).parameters.values()
            if parameter.name != "options"
        ]
        for option in declared:
            parameters += _parameters(option)
        with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {
            parameter.name: parameter.annotation for parameter in parameters
        }
        return with_flags

    return decorate


def _parameters(option: Option) -> Iterator[inspect.Parameter]:
    """Yield the option's flags.

    Each flag collects a list, and `--no-x` is a flag of its own beside `--x`. Thus the option's
    parser sees all that was typed, and can refuse a contradiction.
    """
    help = option.help + (f" Default: {option.default}." if option.default else "")
    if negative := _negative_name(option):
        help += f" If not: {flag(negative)}."
        yield _parameter(negative, bool | None, typer.Option(flag(negative), hidden=True))
    declaration = typer.Option(
        *_SHORT.get(flag(option.name), ()),
        flag(option.name),
        metavar=option.value.metavar or None,
        help=help,
        rich_help_panel=option.panel,
        show_default=False,
    )
    takes = bool | None if option.value.kind == "switch" else list[str] | None
    yield _parameter(option.name, takes, declaration)


def _parameter(name: str, takes: Any, declaration: Any) -> inspect.Parameter:
    annotation = Annotated[takes, declaration]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _negative_name(option: Option) -> str | None:
    """Return the name of `--no-x`, which only a switch with no default has."""
    return f"no_{option.name}" if option.value.kind == "switch" and option.default is None else None


def _pop_value(option: Option, given: dict[str, Any]) -> Any:
    """Remove what was typed for this option from `given`, and return it."""
    value = given.pop(option.name)
    negative = _negative_name(option)
    if negative and given.pop(negative):
        return [True, False] if value else False  # The parser refuses the two together.
    return value
