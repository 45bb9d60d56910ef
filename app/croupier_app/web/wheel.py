"""Packs the running installation of Croupier as a wheel, with no build tool and no network."""

import hashlib
import io
import re
import tomllib
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from croupier_tournaments.kits.files import LANGUAGES, kit_files

_PACKAGES = ("", "_solver", "_server", "_tournaments", "_bot", "_app")
_KIT_DATA = "croupier_tournaments/kit_data"
_WHEEL = "Wheel-Version: 1.0\nGenerator: croupier\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_SCRIPTS = "[console_scripts]\ncroupier = croupier_app.cli:main\n"


def wheel_name() -> str:
    return f"croupier-{_versioned()[0]}-py3-none-any.whl"


def wheel() -> bytes:
    return _versioned()[1]


@cache
def _versioned() -> tuple[str, bytes]:
    """The wheel's version and bytes. The version ends in a hash of the contents, because pip does
    not replace an installed copy that has the same version."""
    installed, text = _metadata()
    before, after = re.split(r"(?m)^Version: .*$", text, maxsplit=1)
    files = dict(_package_files()) | dict(_kit_data())
    listing = [before, after, *(f"{name} {_digest(data)}" for name, data in files.items())]
    contents = hashlib.sha256("\n".join(listing).encode()).hexdigest()
    # Without the "h", pip would normalise an all-digit hash as a number, dropping leading zeros.
    version = f"{installed.partition('+')[0]}+h{contents[:12]}"
    info, text = f"croupier-{version}.dist-info", f"{before}Version: {version}{after}"
    for name, content in ("METADATA", text), ("WHEEL", _WHEEL), ("entry_points.txt", _SCRIPTS):
        files[f"{info}/{name}"] = content.encode()
    record = [f'"{name}",sha256={_digest(data)},{len(data)}\n' for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return version, zipped(files)


def zipped(files: dict[str, bytes]) -> bytes:
    """The same files always give the same archive."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def package_folder(name: str) -> Path:
    """Finds a package's folder without importing the package."""
    spec = find_spec(name)
    assert spec and spec.origin, f"{name} is not installed"
    return Path(spec.origin).parent


def _package_files() -> Iterator[tuple[str, bytes]]:
    for folder in (package_folder(f"croupier{suffix}") for suffix in _PACKAGES):
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder.parent).as_posix()
            litter = "/." in name or "/__pycache__/" in name or name.endswith("~")
            if path.is_file() and not litter and not name.startswith(f"{_KIT_DATA}/"):
                yield name, path.read_bytes()


def _kit_data() -> Iterator[tuple[str, bytes]]:
    """Only the files that belong to a kit. In a checkout, kits' folders may hold others too."""
    for language in LANGUAGES:
        folder = "clients/python/kit/" if language == "python" else f"clients/{language}/"
        for name, content in kit_files(language, "my-bot").items():
            yield f"{_KIT_DATA}/{'' if name.startswith('proto/') else folder}{name}", content


def _metadata() -> tuple[str, str]:
    """Croupier's version and the text of its METADATA file. In a checkout both come from
    pyproject.toml, because the metadata that pip installed may be out of date."""
    checkout = package_folder("croupier_app").parents[1] / "pyproject.toml"
    if not (package_folder("croupier_tournaments") / "kit_data").is_dir():
        project = tomllib.loads(checkout.read_text(encoding="utf-8"))["project"]
        return project["version"], "".join(f"{line}\n" for line in _described(project))
    installed = metadata.distribution("croupier")
    return installed.version, installed.read_text("METADATA") or ""


def _described(project: dict[str, Any]) -> Iterator[str]:
    yield from ("Metadata-Version: 2.1", "Name: croupier", f"Version: {project['version']}")
    yield f"Requires-Python: {project['requires-python']}"
    yield from (f"Requires-Dist: {each}" for each in project["dependencies"])
    for extra, needs in project["optional-dependencies"].items():
        if extra != "dev":
            yield f"Provides-Extra: {extra}"
            for need, marked, marker in (each.partition(";") for each in needs):
                condition = f"({marker.strip()}) and " if marked else ""
                yield f"Requires-Dist: {need}; {condition}extra == '{extra}'"


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
