"""Checks a settings file against a model, and words what is wrong for the person who wrote it."""

import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from croupier.errors import InputError, SettingError
from croupier.text import clean_name, keyword, not_one_of, printable, suggestion
from croupier.toml import read_toml
from croupier.units import not_a_number_of, unit_of

_MAX_PROBLEMS = 10
_NUMBERS = ("int_type", "float_type")
_EXPECTED = {
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a finite number",
    "bool_type": "true or false",
    "string_type": "text in quotes",
    "list_type": "a list in square brackets",
    "model_type": "a section of keys",
    "dict_type": "a section of keys",
}


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


def split_command(value: object) -> tuple[str, ...]:
    """A command from a list of words, or from one string split as a shell would."""
    if isinstance(value, str):
        try:
            value = shlex.split(value)
        except ValueError as error:
            raise InputError(f"cannot be split into words: {str(error).lower()}") from None
    if not (isinstance(value, list | tuple) and all(isinstance(word, str) for word in value)):
        raise InputError('must be a string, or a list of strings such as ["python", "bot.py"]')
    if not value or not value[0]:
        raise InputError("is empty")
    if any("\0" in word for word in value):
        raise InputError("cannot hold a null character")
    return tuple(value)


def _keyword(value: object) -> object:
    return keyword(value) if isinstance(value, str) else value


def one_of(known: Collection[str]) -> AfterValidator:
    """For `Annotated`: a word that is among `known`."""

    def check(word: str) -> str:
        if word not in known:
            raise InputError(not_one_of(printable(word), known))
        return word

    return AfterValidator(check)


Command = Annotated[tuple[str, ...], BeforeValidator(split_command)]
Name = Annotated[str, AfterValidator(clean_name)]
Keyword = BeforeValidator(_keyword)
"""For `Annotated`: a word from a fixed list, in any letter case."""

S = TypeVar("S", bound=Settings)


def load(model: type[S], path: Path) -> S:
    """Raises InputError, naming the file, each bad key and what is allowed."""
    return validated(model, read_toml(path), str(path))


def validated(model: type[S], data: object, source: str) -> S:
    try:
        return model.model_validate(dict(data) if isinstance(data, Mapping) else data)
    except ValidationError as error:
        # Unknown keys are listed first, since a misspelt key often explains a missing one.
        found = sorted(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
        lines = [f"{source}: {_worded(model, detail)}" for detail in found[:_MAX_PROBLEMS]]
        if len(found) > _MAX_PROBLEMS:
            lines.append(f"and {len(found) - _MAX_PROBLEMS} more")
        raise InputError("\n".join(lines)) from None


def _worded(model: type[BaseModel], detail: ErrorDetails) -> str:
    place, kind, context = list(detail["loc"]), detail["type"], detail.get("ctx", {})
    given = repr(detail["input"])[:100]
    if isinstance(cause := context.get("error"), SettingError):
        place, problem = [*place, cause.key], cause.problem
    elif cause:
        problem = str(cause)
    elif kind == "extra_forbidden":
        problem = _unknown_key(model, place)
    elif kind == "missing":
        problem = "is missing"
    elif kind == "literal_error":
        problem = not_one_of(str(detail["input"]), context["expected"].split("'")[1::2])
    elif kind == "too_long":
        problem = (
            f"there may be at most {context['max_length']:,}, not {context['actual_length']:,}"
        )
    elif kind == "too_short":
        problem = f"there must be at least {context['min_length']:,}"
    elif kind in ("string_pattern_mismatch", "string_unicode"):
        problem = f"is not well formed: {given}"
    elif kind in _NUMBERS and isinstance(detail["input"], str) and (unit := _unit(place)):
        problem = not_a_number_of(unit, detail["input"])
    elif kind in _EXPECTED:
        problem = f"must be {_EXPECTED[kind]}, not {given}"
    else:
        problem = f"{re.sub(r'^[A-Za-z]+ should', 'must', detail['msg'])}, not {given}"
    path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part[:100]}" for part in place)
    return f"{path[1:]}: {problem}" if path else problem


def _unit(place: Sequence[int | str]) -> str | None:
    return unit_of(str(place[-1])) if place else None


def _unknown_key(model: type[BaseModel], place: Sequence[int | str]) -> str:
    key, section = str(place[-1]), model
    for part in place[:-1]:
        if isinstance(part, str):
            section = next(_models(section.model_fields[part].annotation))
    if key in model.model_fields:
        return "belongs at the top of the file, before the first [section]"
    for name, field in section.model_fields.items():
        if any(key in inner.model_fields for inner in _models(field.annotation)):
            return f"belongs under {name}, not here"
    known = list(section.model_fields)
    return f"is not a key here. The keys are: {', '.join(known)}.{suggestion(key, known)}"


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models(inner)
