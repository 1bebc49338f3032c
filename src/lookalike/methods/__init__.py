"""Ways to describe and compare pictures. They know nothing of files or of the index."""

import dataclasses
import functools
import importlib
import re
import typing
from typing import Literal

from lookalike.errors import UsageError
from lookalike.methods.base import Describer, Method

DEFAULT_METHOD = "blend"
TEXT_METHOD = "semantic"
ENTRY_POINT_GROUP = "lookalike.methods"
# These serve the searches by color and for copies. They rank by no example, so they are no `Method`.
_OTHER_DESCRIBERS = {
    "colors": "lookalike.methods.palette:ColorShares",
    "keypoints": "lookalike.methods.keypoints:Keypoints",
}
_BUILT_IN = {
    "blend": "lookalike.methods.blend:Blend",
    "cah": "lookalike.methods.cah:ColorAngleHistogram",
    "moments": "lookalike.methods.moments:Moments",
    "neural": "lookalike.methods.neural:Neural",
    "semantic": "lookalike.methods.semantic:Semantic",
}


def method_names() -> list[str]:
    return list(_BUILT_IN | _from_other_packages())


def get_method(method: str | Method) -> Method:
    """The method that `NAME[:option=value,...]` stands for."""
    found = get_describer(method)
    if not isinstance(found, Method):
        raise UsageError(f"{found.name} cannot rank by an example; choose from {', '.join(method_names())}")
    return found


def get_describer(method: str | Describer) -> Describer:
    """Likewise, for anything that the index can compute."""
    if isinstance(method, Describer):
        return method
    name, _, settings = str(method).partition(":")
    kind, types = _registered(name.strip())
    options = {}
    # A comma ends a value only where another option starts, so a path may hold one.
    for setting in re.split(r",(?=\s*\w+\s*=)", settings) if settings else []:
        option, _, value = (part.strip() for part in setting.partition("="))
        if option not in types:
            raise UsageError(f"{name} has no option '{option}'; its options are: {', '.join(types) or 'none'}")
        options[option] = _parse_value(option, value, types[option])
    return kind(**options)


@functools.cache
def _registered(name: str) -> tuple[type[Describer], dict[str, typing.Any]]:
    target = (_BUILT_IN | _OTHER_DESCRIBERS).get(name) or _from_other_packages().get(name)
    if target is None:
        raise UsageError(f"unknown method '{name}'; choose from {', '.join(method_names())}")
    module, _, attribute = target.partition(":")
    kind = getattr(importlib.import_module(module), attribute)
    hints = typing.get_type_hints(kind)
    return kind, {field.name: hints[field.name] for field in dataclasses.fields(kind)}


def _from_other_packages() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}


def _parse_value(option: str, text: str, kind: typing.Any) -> object:
    choices: dict[str, object] = {"true": True, "false": False} if kind is bool else {}
    if typing.get_origin(kind) is Literal:
        choices = {str(choice): choice for choice in typing.get_args(kind)}
    try:
        return choices[text] if choices else kind(text)
    except (KeyError, ValueError):
        wanted = " or ".join(choices) or {int: "a whole number", float: "a number"}.get(kind, kind.__name__)
        raise UsageError(f"{option} must be {wanted}, not '{text}'") from None
