"""Puts the docstrings of fields into JSON schemas, when a schema is asked for.

Pydantic's `use_attribute_docstrings` would read them as each class is defined, which slows every start by a fifth.
"""

import ast
import inspect
import sys
from collections import defaultdict
from functools import cache
from itertools import pairwise
from typing import Any


def describe_fields(schemas: dict[str, dict[str, Any]]) -> None:
    """A schema is of the class that has its title, or of the one among several that has most of its fields."""
    for schema in schemas.values():
        fields = schema.get("properties", {})
        if candidates := _classes().get(schema.get("title", "")):
            described = min(map(_fields, candidates), key=lambda known: len(known.keys() ^ fields.keys()))
            for name, field in fields.items():
                if described.get(name):
                    field.setdefault("description", described[name])


@cache
def _classes() -> dict[str, list[type]]:
    """This package's classes, by name."""
    classes = defaultdict(list)
    for name, module in sorted(sys.modules.copy().items()):
        for value in vars(module).values() if name.startswith("kgaudit.") else ():
            if isinstance(value, type) and value.__module__ == name:
                classes[value.__name__].append(value)
    return classes


def _fields(cls: type) -> dict[str, str]:
    """Each field with its docstring, which may be empty or inherited."""
    fields: dict[str, str] = {}
    for base in reversed(cls.__mro__):
        body = _bodies(base.__module__).get(base.__name__, []) if base.__module__.startswith("kgaudit.") else []
        for statement, following in pairwise([*body, None]):
            match statement, following:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    fields[name] = inspect.cleandoc(text)
                case ast.AnnAssign(target=ast.Name(id=name)), _:
                    fields.setdefault(name, "")
    return fields


@cache
def _bodies(module: str) -> dict[str, list[ast.stmt]]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {node.name: node.body for node in tree.body if isinstance(node, ast.ClassDef)}
