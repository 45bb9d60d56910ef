"""The local modules that a Python command imports, found by reading them and running nothing."""

import ast
import os
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import pairwise
from pathlib import Path

_PYTHON = re.compile(r"(python|pypy)[\d.]*")
_IMPORTERS = ("import_module", "__import__")
_ENDINGS = (".py", "/__init__.py", *EXTENSION_SUFFIXES)


Tree = dict[ast.AST, ast.AST]
"""The nodes of a module, each with its parent."""
Parse = Callable[[bytes], Tree]


def python_tree(source: bytes) -> Tree:
    """A file that Python could not run gives an empty tree."""
    tree: Tree = {}
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for node in (nodes := list[ast.AST]([ast.parse(source)])):
            for child in ast.iter_child_nodes(node):
                if child._fields:  # A third of all nodes are operators and the like, with none.
                    tree[child] = node
                    nodes.append(child)
    return tree


def name_of(node: ast.AST) -> str:
    """The name of a variable or an attribute, and "" for any other node."""
    return getattr(node, "attr", None) or getattr(node, "id", "")


def imported_files(command: Sequence[str], folder: Path, parse: Parse = python_tree) -> set[Path]:
    """The command's scripts, and all that they import from beside them, directly or not."""
    search = _Search(parse)
    python = any(_PYTHON.fullmatch(Path(word).name) for word in command)
    for before, word in pairwise(["", *command]):
        if word.startswith("PYTHONPATH="):
            search.roots += [folder / root for root in word.partition("=")[2].split(os.pathsep)]
        elif python and before in ("-m", "-c"):
            search.roots.append(folder)
            if before == "-m":
                search.find(f"{word}.__main__", search.roots)
            else:
                search.read(os.fsencode(word), folder)
        elif script := _script(folder / word, python):
            search.roots.append(script.resolve().parent if script.is_symlink() else script.parent)
            search.pending.append(script)
    return search.finish()


def _script(path: Path, python: bool) -> Path | None:
    with suppress(OSError):
        if python and (path / "__main__.py").is_file():
            return path / "__main__.py"
        if path.is_file():
            with path.open("rb") as file:
                if path.suffix.lower() == ".py" or re.match(rb"#!.*python", file.readline(256)):
                    return path
    return None


class _Search:
    """Finds imported files, and errs towards too many.

    An extra file only makes games be played again when it changes, but a missed file would let an
    edited bot keep its old results.
    """

    def __init__(self, parse: Parse) -> None:
        self._parse = parse
        self.roots: list[Path] = []
        self.pending: list[Path] = []

    def finish(self) -> set[Path]:
        found: dict[Path, Path] = {}
        while self.pending:
            file = self.pending.pop()
            if (real := file.resolve()) not in found:
                found[real] = file
                if file.suffix not in (".so", ".pyd"):
                    with suppress(OSError):
                        self.read(file.read_bytes(), file.parent)
        return set(found.values())

    def read(self, source: bytes, folder: Path) -> None:
        nodes = self._parse(source) if b"import" in source else {}
        for node in nodes:
            if isinstance(node, ast.Call) and _is_path_change(node.func):
                self.roots += _folders_in(node, [folder, *self.roots[:1]])
        for node in nodes:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    self.find(alias.name, self.roots)
            elif isinstance(node, ast.ImportFrom):
                package = [folder, *folder.parents][node.level - 1 : node.level]
                for alias in node.names:
                    self.find(f"{node.module or ''}.{alias.name}", package or self.roots)
            elif isinstance(node, ast.Call) and name_of(node.func) in _IMPORTERS:
                for name in _texts(node):
                    self.find(name, [folder] if name.startswith(".") else self.roots)

    def find(self, module: str, roots: Sequence[Path]) -> None:
        """Queues a module and its parent packages. `package.*` means all modules in the package."""
        for place in roots:
            for part in filter(None, module.split(".")):
                if part == "*":
                    self.pending += sorted(place.glob("*.py")) if os.path.isdir(place) else []  # noqa: PTH112
                elif part.isidentifier():
                    files = (place / f"{part}{ending}" for ending in _ENDINGS)
                    self.pending += filter(os.path.isfile, files)
                place /= part


def _is_path_change(function: ast.expr) -> bool:
    if not (isinstance(function, ast.Attribute) and function.attr in ("insert", "append")):
        return False
    return isinstance(function.value, ast.Attribute) and ast.unparse(function.value) == "sys.path"


def _texts(node: ast.AST) -> Iterator[str]:
    """The string literals under the node, in the order written."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    for child in ast.iter_child_nodes(node):
        yield from _texts(child)


def _folders_in(call: ast.Call, starts: list[Path]) -> list[Path]:
    """The folders that a call like `sys.path.insert(0, str(HERE.parent / "lib"))` may add."""
    words = list(_texts(call))
    places = [above.joinpath(*words) for start in starts for above in (start, start.parent)]
    return [Path(os.path.normpath(place)) for place in places if os.path.isdir(place)]  # noqa: PTH112
