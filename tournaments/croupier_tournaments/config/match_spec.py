"""Reads a MatchSpec from a JSON or textproto file, however an editor saved it."""

import json
import re
from pathlib import Path
from typing import Any

from google.protobuf import json_format, text_format
from google.protobuf.descriptor import Descriptor

from croupier.errors import InputError, SettingError, errors_in
from croupier.text import decode, read_up_to, suggestion
from croupier.toml import MAX_BYTES
from croupier.units import not_a_number_of
from croupier.v1.match_pb2 import MatchSpec

_TEXTPROTO = (".textproto", ".txtpb", ".textpb", ".pbtxt")
_STRING = r'"(?:\\.|[^"\\\n])*"'
_ODD_SPACE = r"[\u00a0\u2000-\u200b\u202f\u3000\x1a]"
# Patterns for `_blanked`, which keeps a match of the first group and blanks any other match.
_NOT_TEXTPROTO = re.compile(rf"({_STRING}|'(?:\\.|[^'\\\n])*'|#.*)|{_ODD_SPACE}")
_NOT_JSON = re.compile(rf"({_STRING})|//.*|/\*(?s:.*?)\*/|{_ODD_SPACE}")
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[]}}])")


def read_spec(path: Path) -> MatchSpec:
    """Checks only the form. The server checks whether the values are allowed."""
    with errors_in(path):
        if len(data := read_up_to(path, MAX_BYTES)) > MAX_BYTES:
            raise InputError(f"is larger than the limit of {MAX_BYTES >> 20} MiB")
        text, suffix = re.sub(r"\r+\n|\r", "\n", decode(data)), path.suffix.lower()
        braced = _blanked(_NOT_JSON, text).lstrip().startswith("{")
        is_json = suffix == ".json" or (braced and suffix not in _TEXTPROTO)
        try:
            return _from_json(text) if is_json else _from_textproto(text)
        except RecursionError:
            raise InputError("is nested too deeply") from None


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Replaces the matches with spaces, so that an error's line and column stay right."""
    return pattern.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)


def _quotes_hint(text: str) -> str:
    return ' Use straight quotes ("), not curly ones.' if re.search("[“”‘’„]", text) else ""


def _from_textproto(text: str) -> MatchSpec:
    try:
        return text_format.Parse(_blanked(_NOT_TEXTPROTO, text), MatchSpec())
    except text_format.ParseError as error:
        problem = f"{str(error)[:300]}{_quotes_hint(text)}"
        raise InputError(f"is not a MatchSpec in textproto: {problem}") from None


def _from_json(text: str) -> MatchSpec:
    tidy = _blanked(_LAST_COMMA, _blanked(_NOT_JSON, text))
    try:
        value = json.loads(tidy, object_pairs_hook=tuple)  # a dict would hide a repeated key
    except json.JSONDecodeError as error:
        raise InputError(f"is not valid JSON: {error}.{_quotes_hint(text)}") from None
    except ValueError:
        raise InputError("has a number with too many digits") from None
    fields = _fields(value, MatchSpec.DESCRIPTOR, "")
    try:
        return json_format.ParseDict(fields, MatchSpec())
    except json_format.ParseError as error:
        raise InputError(str(error)[:300].rstrip(".") + ".") from None


def _fields(value: object, message: Descriptor, place: str) -> dict[str, Any]:
    """A JSON object with its keys spelled as the schema spells them."""
    names = list(message.fields_by_name)
    if not isinstance(value, tuple):
        raise InputError(
            f"{place}: must be an object with keys from: {', '.join(names)}".strip(": ")
        )
    spellings = {name.replace("_", ""): name for name in names}
    fields: dict[str, Any] = {}
    for written, item in value:
        name = spellings.get(re.sub(r"[-_\s]", "", written.lower()))
        key = f"{place}.{name or written[:100]}".removeprefix(".")
        if name is None:
            known = f"The keys are: {', '.join(names)}.{suggestion(written, names)}"
            raise SettingError(key, f"is not a key here. {known}")
        if name in fields:
            raise SettingError(key, "is given twice")
        field = message.fields_by_name[name]
        # Protobuf's parser would accept true or false as a number.
        if isinstance(item, bool) and field.type == field.TYPE_DOUBLE:
            raise SettingError(key, "must be a number of seconds")
        if isinstance(item, str) and field.type == field.TYPE_DOUBLE and item[-1:].isalpha():
            raise SettingError(key, not_a_number_of("seconds", item))
        if item is None or not (inner := field.message_type):
            fields[name] = item
        elif not field.is_repeated:
            fields[name] = _fields(item, inner, key)
        elif isinstance(item, list):
            fields[name] = [_fields(each, inner, f"{key}[{n}]") for n, each in enumerate(item, 1)]
        else:
            raise SettingError(key, 'must be a list such as [{"name": "a"}, {"name": "b"}]')
    return fields
