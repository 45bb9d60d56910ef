"""Times and time zones, as people write them."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from difflib import get_close_matches
from zoneinfo import ZoneInfo, available_timezones

from croupier.errors import InputError

_EXAMPLE = "such as 2030-03-01T18:00:00"
_OFFSET = re.compile(r"(?:utc|gmt)?([-+])([0-9]{1,2})(?::?([0-5][0-9]))?")
_DASHES = str.maketrans("\u2212\u2013", "--", " ")
_AREAS = "africa america antarctica asia atlantic australia europe indian pacific"
_A_SLIP = 0.85  # the least similarity of a typo; a less similar name is more often another place


def moment(value: object) -> datetime:
    if isinstance(value, str) and ":" in value:
        try:
            value = datetime.fromisoformat(value.strip())
        except ValueError:
            raise InputError(f'must be written {_EXAMPLE}, not "{value}"'[:200]) from None
    if not isinstance(value, datetime):
        raise InputError(f"needs a date and a time of day, {_EXAMPLE}")
    if not 2000 <= value.year <= 2999:
        raise InputError(f"the year must be 2000 to 2999, not {value.year}")
    return value


def placed(written: datetime, zone: tzinfo | None) -> datetime:
    """Converts the time to `zone`. A time without an offset is read as local time in `zone`."""
    if written.tzinfo:
        return written.astimezone(zone)
    local = written.replace(tzinfo=zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise InputError(f"the clocks change then in {zone}, so that time comes twice or never.")
    return local


def zone_spelling(written: str) -> str:
    """The name that `zone_named` takes. UTC+2 is ahead of UTC, unlike the database's Etc/GMT+2."""
    known = {zone.casefold(): zone for zone in available_timezones()}
    word = "_".join(written.casefold().split())
    if found := known.get(word):
        return found
    if word in ("aoe", "anywhere_on_earth"):
        return "AoE"
    if (offset := _OFFSET.fullmatch(written.casefold().translate(_DASHES))) and int(offset[2]) < 15:
        return f"UTC{offset[1]}{int(offset[2]):02}:{offset[3] or '00'}"
    near = f' Did you mean "{known[place]}"?' if (place := _same_place(word, list(known))) else ""
    raise InputError(
        f'"{written[:100]}" is not a time zone such as "Asia/Tehran", "UTC+2" or "AoE".{near}'
    )


def zone_named(name: str) -> tzinfo:
    if name == "AoE":
        return timezone(timedelta(hours=-12))
    if offset := _OFFSET.fullmatch(name.casefold()) if name.startswith("UTC") else None:
        shift = timedelta(hours=int(offset[2]), minutes=int(offset[3]))
        return timezone(-shift if offset[1] == "-" else shift)
    return ZoneInfo(name)


def _same_place(word: str, zones: list[str]) -> str | None:
    """The zone of a city that stands alone or is misspelt. Abbreviations and offsets give None,
    since two that look alike can be hours apart."""
    area, _, city = word[:100].rpartition("/")
    areas = get_close_matches(area, _AREAS.split(), 1, 0.8) if area else _AREAS.split()
    cities = {
        zone.rpartition("/")[2]: zone for zone in sorted(zones) if zone.split("/")[0] in areas
    }
    near = get_close_matches(city, cities, 1, _A_SLIP if area else 1.0)
    return cities[near[0]] if near else None
