"""A settings model becomes a command: flags first, then FOGLASSO_* variables, then a TOML file."""

import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import click
from pydantic import BaseModel, SecretStr, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from foglasso.errors import InputError, closest
from foglasso.settings import Broker, Metavar, Settings
from foglasso.text import duration, size

S = TypeVar("S", bound=Settings)
Place = tuple[str, ...]  # where a key's value goes in the model


def settings_command(
    model: type[S], *, example: str, arguments: tuple[str, ...] = ()
) -> Callable[[Callable[[S], None]], click.Command]:
    """Decorate `run(settings)`. The fields named in `arguments` are positional.

    A field with no description gets no flag: it is a table for the file, or a secret.
    """
    keys = {key: (place, field) for key, place, field in _keys(model)}

    def decorate(run: Callable[[S], None]) -> click.Command:
        def callback(config: Path | None, **flags: Any) -> None:
            given = {key: value for key, value in flags.items() if value not in (None, ())}
            run(_validate(model, keys, _read(config, keys) | given))

        params = [
            click.Argument([key]) if key in arguments else _option(key, field)
            for key, (_, field) in keys.items()
            if field.description or key in arguments or SecretStr in get_args(field.annotation)
        ]
        config = click.Option(
            ["--config"],
            type=click.Path(dir_okay=False, path_type=Path),
            envvar="FOGLASSO_CONFIG",
            help="A TOML file whose keys are these flags.",
        )
        epilog = "\b\nExample:\n" + "\n".join(f"  {line}" for line in example.splitlines())
        return click.Command(
            None, callback=callback, params=[*params, config], help=run.__doc__, epilog=epilog
        )

    return decorate


def _keys(model: type[BaseModel]) -> Iterator[tuple[str, Place, FieldInfo]]:
    """Every flat key. A broker called `uplink` gives `uplink`, `uplink_ca` and so on."""
    for name, field in model.model_fields.items():
        key = field.alias or name
        if field.annotation is Broker:
            yield key, (key, "url"), FieldInfo(annotation=str, description=field.description)
            for part, inner in Broker.model_fields.items():
                if part != "url":
                    yield f"{key}_{part}", (key, part), inner
        else:
            yield key, (key,), field


def _flag(key: str) -> str:
    return f"-{key}" if len(key) == 1 else f"--{key.replace('_', '-')}"


def _option(key: str, field: FieldInfo) -> click.Option:
    shared: dict[str, Any] = {"envvar": f"FOGLASSO_{key.upper()}", "default": None}
    if field.annotation is bool:
        return click.Option([_flag(key), key], is_flag=True, help=field.description, **shared)
    metavar, text = _metavar(key, field), field.description
    if isinstance(field.default, str | int | float):
        shown: dict[str, Callable[[Any], str]] = {"DURATION": duration, "SIZE": size}
        text = f"{text}  [default: {shown.get(metavar, str)(field.default)}]"
    multiple = get_origin(field.annotation) is tuple
    return click.Option(
        [_flag(key), key], multiple=multiple, metavar=metavar, hidden=not text, help=text, **shared
    )


def _metavar(key: str, field: FieldInfo) -> str:
    if get_origin(field.annotation) is Literal:
        return "|".join(get_args(field.annotation))
    named = [item.text for item in field.metadata if isinstance(item, Metavar)]
    if named:
        return named[-1]
    usual = {"broker": "URL", "sensors": "URL", "uplink": "URL", "k": "N"}
    return usual.get(key, key.rpartition("_")[2].upper())


def _read(path: Path | None, keys: dict[str, tuple[Place, FieldInfo]]) -> dict[str, Any]:
    if path is None:
        return {}
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    values = {key.replace("-", "_"): value for key, value in document.items()}
    for key in values.keys() - keys.keys():
        raise InputError(f"{path}: unknown key {key!r}; did you mean {closest(key, keys)[0]!r}?")
    return values


def _validate(
    model: type[S], keys: dict[str, tuple[Place, FieldInfo]], values: dict[str, Any]
) -> S:
    nested: dict[str, Any] = {}
    for key, value in values.items():
        (name, *part), field = keys[key]
        if get_origin(field.annotation) is tuple and isinstance(value, str):
            value = (value,)
        nested[name] = nested.get(name, {}) | {part[0]: value} if part else value
    try:
        return model.model_validate(nested)
    except ValidationError as error:
        raise InputError(_explain(error.errors()[0], keys)) from None


def _explain(error: ErrorDetails, keys: dict[str, tuple[Place, FieldInfo]]) -> str:
    """Name the flag or key. The value is never quoted, because it may hold a password."""
    where = tuple(str(part) for part in error["loc"])
    flags = [
        _flag(key)
        for key, (place, field) in keys.items()
        if field.description and where and place[: len(where)] == where[: len(place)]
    ]
    name = flags[0] if flags else ".".join(where)
    if error["type"] == "missing":
        return f"{name} is required"
    if error["type"] == "extra_forbidden":
        return f"unknown key {name!r}"
    reason = error["msg"].removeprefix("Value error, ")
    return f"{name}: {reason}" if name else reason
