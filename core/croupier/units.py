"""Error messages for a setting that was written with its unit, such as 100ms."""

import re

_SECONDS: dict[str, float] = {
    "ms": 1e-3,
    "msec": 1e-3,
    "millisecond": 1e-3,
    "s": 1,
    "sec": 1,
    "second": 1,
}
_SECONDS |= {"m": 60, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}
_SIZES: dict[str, float] = {"m": 1, "mb": 1, "mib": 1, "g": 1024, "gb": 1024, "gib": 1024}
_FACTORS = {
    "seconds": _SECONDS,
    "hours": {unit: seconds / 3600 for unit, seconds in _SECONDS.items()},
    "megabytes": _SIZES,
}
_UNITS = {
    **dict.fromkeys(["startup", "move", "bank", "grace", "seconds"], "seconds"),
    "hours": "hours",
    "mb": "megabytes",
}


def unit_of(key: str) -> str | None:
    """The unit of a setting such as `move` or `memory_mb`, by the last word of its name."""
    return _UNITS.get(key.rpartition("_")[2])


def not_a_number_of(unit: str, written: str) -> str:
    """The error text for a value with a unit or quotes. Suggests the bare number if it can."""
    problem = f"must be a number of {unit}, with no unit after it"
    if re.fullmatch(r"\s*[\d.]+\s*", written) and written.count(".") < 2:
        return f"must be a number of {unit}, without quotes"
    if found := re.fullmatch(r"(\d*\.?\d+) ?([a-z]+)", written[:100].strip().lower()):
        factors = _FACTORS[unit]
        if factor := factors.get(found[2]) or factors.get(found[2].removesuffix("s")):
            return f"{problem}: write {float(found[1]) * factor:g} for {found[0]}"
    return f"{problem}, not {written[:100]!r}"
