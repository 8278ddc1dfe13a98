"""Lets several commands share a group of options, and lists each command's options with the common ones first."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import Field, fields, is_dataclass
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import typer

from . import panels


def option(
    panel: str | None, text: str, *names: str, default: str | bool = False, metavar: str | None = None, **limits: Any
) -> Any:
    return typer.Option(*names, help=text, show_default=default, metavar=metavar, rich_help_panel=panel, **limits)


class Offer(NamedTuple):
    names: tuple[str, ...]
    offered: bool


def only(*names: str) -> Offer:
    """In `Annotated[Group, only(...)]`: the command offers just these of the group's options."""
    return Offer(names, True)


def without(*names: str) -> Offer:
    """The same for all but these."""
    return Offer(names, False)


def _offered(annotation: Any) -> tuple[Any, list[Field[Any]]]:
    group, *limits = get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)
    flags = fields(group) if is_dataclass(group) else ()
    return group, [flag for flag in flags if all((flag.name in limit.names) == limit.offered for limit in limits)]


def _place(parameter: inspect.Parameter) -> int:
    return panels.OPTIONS.index(getattr(get_args(parameter.annotation)[1], "rich_help_panel", None))


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """Turn each parameter that is a dataclass into one option for each of its fields, as Typer needs."""
    parameters = inspect.signature(command).parameters.values()
    groups = {p.name: offered for p in parameters if (offered := _offered(p.annotation))[1]}

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        for name, (group, flags) in groups.items():
            arguments[name] = group(**{flag.name: arguments.pop(flag.name) for flag in flags})
        command(**arguments)

    flat = []
    for parameter in parameters:
        if parameter.name not in groups:
            flat.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
            continue
        for flag in groups[parameter.name][1]:
            flat.append(
                inspect.Parameter(flag.name, parameter.KEYWORD_ONLY, default=flag.default, annotation=flag.type)
            )
    flat.sort(key=_place)
    vars(run)["__signature__"] = inspect.Signature(flat)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run
