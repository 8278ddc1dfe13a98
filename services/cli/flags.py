"""Lets several commands share a group of options."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import Field, fields, is_dataclass
from typing import Annotated, Any, NamedTuple, get_args, get_origin


class Only(NamedTuple):
    names: tuple[str, ...]


def only(*names: str) -> Only:
    """In `Annotated[Group, only(...)]`: the command offers just these of the group's options."""
    return Only(names)


def _offered(annotation: Any) -> tuple[Any, list[Field[Any]]]:
    group, *limits = get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)
    flags = fields(group) if is_dataclass(group) else ()
    return group, [flag for flag in flags if all(flag.name in limit.names for limit in limits)]


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """Turn each parameter that is a dataclass into one option for each of its fields, as Typer needs."""
    parameters = inspect.signature(command).parameters.values()
    groups = {p.name: offered for p in parameters if (offered := _offered(p.annotation))[1]}

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        for name, (group, flags) in groups.items():
            arguments[name] = group(**{flag.name: arguments.pop(flag.name) for flag in flags})
        command(**arguments)

    flat = [parameter for parameter in parameters if parameter.name not in groups] + [
        inspect.Parameter(flag.name, inspect.Parameter.KEYWORD_ONLY, default=flag.default, annotation=flag.type)
        for _, flags in groups.values()
        for flag in flags
    ]
    vars(run)["__signature__"] = inspect.Signature(flat)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run
