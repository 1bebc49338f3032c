"""Lets a command take a group of options as one dataclass, which Typer cannot do by itself."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The same command, with each dataclass parameter spread into its fields."""
    own = inspect.signature(command).parameters
    groups = {
        name: inspect.signature(parameter.annotation).parameters
        for name, parameter in own.items()
        if isinstance(parameter.annotation, type) and dataclasses.is_dataclass(parameter.annotation)
    }

    @functools.wraps(command)
    def spread(**values: Any) -> None:
        gathered = {
            name: own[name].annotation(**{field: values.pop(field) for field in groups[name]}) for name in groups
        }
        command(**values, **gathered)

    parameters = [
        one.replace(kind=one.KEYWORD_ONLY) for name in own for one in groups.get(name, {name: own[name]}).values()
    ]
    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread
