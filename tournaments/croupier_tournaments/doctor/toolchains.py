"""Checks that this machine has the tools to build each kit outside the sandbox."""

import re
import shutil
import subprocess
from typing import NamedTuple

from croupier_tournaments.doctor.ability import Ability


class _Tool(NamedTuple):
    name: str
    asking: str
    """A command that prints the tool's version."""
    least: str
    where: str


_PROTOC = _Tool("protoc", "protoc --version", "3.12", "apt install protobuf-compiler")
_TOOLS = {
    "typescript": (
        _Tool("Node", "node --version", "20", "nodejs.org"),
        _Tool("npm", "npm --version", "", "it comes with Node"),
    ),
    "go": (_Tool("Go", "go version", "1.26", "go.dev/dl"), _PROTOC),
    "rust": (
        _Tool("Cargo", "cargo --version", "1.88", "rustup.rs"),
        _Tool("cc", "cc --version", "", "apt install gcc"),
    ),
    "java": (
        _Tool("JDK", "javac -version", "17", "apt install default-jdk-headless"),
        _Tool("Maven", "mvn --version", "3.8", "apt install maven"),
    ),
    "cpp": (
        _Tool("c++", "c++ --version", "10", "apt install g++"),
        _Tool("CMake", "cmake --version", "", "apt install cmake make"),
        _Tool("gRPC", "pkg-config --modversion grpc++", "", "apt install pkgconf libgrpc++-dev"),
        _Tool("gRPC's plugin", "which grpc_cpp_plugin", "", "apt install protobuf-compiler-grpc"),
        _PROTOC,
    ),
    "perl": (_Tool("Perl", "perl --version", "5.14", "apt install perl"),),
}
_SECONDS = 60


def kit_ability(language: str) -> Ability:
    found, wanted = [], []
    for tool in _TOOLS.get(language, ()):
        version = _version(tool)
        if version is None:
            wanted.append(f"needs {f'{tool.name} {tool.least}'.strip()} ({tool.where})")
        elif version and _numbers(version) < _numbers(tool.least):
            wanted.append(f"needs {tool.name} {tool.least}, not {version} ({tool.where})")
        else:
            found.append(f"{tool.name} {version}".strip())
    detail = "; ".join(wanted) or ", ".join(found) or "the SDK comes with Croupier"
    return Ability(f"{language} kit", not wanted, detail)


def _version(tool: _Tool) -> str | None:
    """The tool's version, or None if the tool does not run, or "" if it prints no number."""
    program, *arguments = tool.asking.split()
    if not (path := shutil.which(program)):
        return None
    try:
        said = subprocess.check_output(
            [path, *arguments], stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT, timeout=_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return None
    found = re.search(rb"\d+(\.\d+)+", said) or re.search(rb"\b\d+\b", said)
    return found[0].decode() if found and program != "which" else ""


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
