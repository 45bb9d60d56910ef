"""The paths that a bot's code mentions, found by reading it and running nothing.

A needless path only makes games be played again when its file changes, but a missed path would let
a retrained bot keep its old results. So a mention counts unless the path is clearly never read.
"""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from croupier_tournaments.bots.imports import Tree, name_of

_JOINERS = ("Path", "PurePath", "join", "joinpath")
_PATH_MAKERS = (*_JOINERS, "str", "format", "with_name", "with_suffix", "resolve", "abspath")
_NOT_READERS = re.compile(
    r"write\w*|save\w*|dump|to_csv|touch|basicConfig|\w*FileHandler|mkdir|makedirs|print"
    r"|unlink|remove|rmtree|exists|is_?dir|is_?file"
)
_WRITE_MODE = re.compile(r"[wax][bt+]*")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|\[[^\[\]]*\]|%[\d.]*[sd]|[*?]+")
# Outside Python: the target of a shell's or Perl's redirection, or of a call like writeFile.
_WRITTEN = re.compile(
    rb"""(?:[\s"']\d?>>?["']?,?|(?i:write|append|create)\w{0,20}\()\s?["']?[\w./-]+"""
)


def python_mentions(modules: Sequence[Tree]) -> Iterator[tuple[int, str]]:
    """Yields (index of the module, text) for each text that may be a path that the bot reads.

    A * stands for a part that is computed. A part from an environment variable is given both as a *
    and as its value. The modules are read together, since one may use another's constant.
    """
    uses = _Uses({node: parent for module in modules for node, parent in module.items()})
    for index, module in enumerate(modules):
        for node in module:
            is_path = isinstance(node, ast.Constant) or _pieces(node) or _variable(node)
            if is_path and node not in uses.pieces and uses.may_be_read(node):
                for environment in dict[str, str](), os.environ:
                    yield index, _PLACEHOLDER.sub("*", _text(node, environment))


def words_in(command: Sequence[str]) -> list[str]:
    """The words of a command that may be paths to read, also within a script for `sh -c`."""
    return re.split(r"[\s=:;]+", os.fsdecode(_WRITTEN.sub(b"", os.fsencode(" ".join(command)))))


def names_in(content: bytes, names: Iterable[str]) -> list[str]:
    """Those of the file names that a script, a settings file or a compiled program mentions."""
    content = _WRITTEN.sub(b"", content)

    def spellings(name: bytes) -> list[bytes]:
        """The texts that count as a mention of a file's name.

        A name with no dot could be any word, so it counts only where it looks like a path. The same
        holds for a module that is named without its extension.
        """
        stem, dot, _ = name.rpartition(b".")
        forms = [b'/%b"', b"/%b'"] if dot else [b"%b/", b'"%b"', b"'%b'", b"./%b"]
        return [form % (stem or name) for form in forms] + [name] * bool(dot)

    return [name for name in names if any(s in content for s in spellings(os.fsencode(name)))]


class _Uses:
    """Follows a path from where it is spelled out, through variables, to the calls that get it."""

    def __init__(self, nodes: Tree) -> None:
        self.pieces = {piece for node in nodes for piece in _pieces(node)}
        self._parents = nodes
        self._loads: defaultdict[str, list[ast.AST]] = defaultdict(list)
        for node in nodes:
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                self._loads[name_of(node)].append(node)

    def may_be_read(self, path: ast.AST) -> bool:
        pending, followed = [path], set[str]()
        while pending:
            user = self._user(pending.pop())
            if isinstance(user, ast.Assign | ast.AnnAssign):
                targets = user.targets if isinstance(user, ast.Assign) else [user.target]
                for name in set(map(name_of, targets)) - followed:
                    if not self._loads[name]:
                        return True
                    followed.add(name)
                    pending += self._loads[name]
            elif not (isinstance(user, ast.Call) and _does_not_read(user)):
                return True
        return False

    def _user(self, node: ast.AST) -> ast.AST:
        """The nearest ancestor that uses the path, and does not just make a longer path of it."""
        makers = ast.BinOp | ast.JoinedStr | ast.FormattedValue | ast.Attribute | ast.keyword
        node = self._parents[node]
        while isinstance(node, makers) or _is_call(node, _PATH_MAKERS):
            node = self._parents[node]
        return node


def _variable(node: ast.AST) -> str:
    """The name of the environment variable that the node looks up, or else ""."""
    match node:
        case ast.Subscript(lookup, ast.Constant(str(name))) | ast.Call(
            lookup, [ast.Constant(str(name)), *_]
        ):
            if {name_of(lookup), name_of(getattr(lookup, "value", lookup))} & {"environ", "getenv"}:
                return name
    return ""


def _is_call(node: ast.AST, names: tuple[str, ...]) -> bool:
    return isinstance(node, ast.Call) and name_of(node.func) in names


def _does_not_read(call: ast.Call) -> bool:
    if name_of(call.func) != "open":
        return bool(_NOT_READERS.fullmatch(name_of(call.func)))
    words = [*call.args, *(each.value for each in call.keywords)]
    return any(isinstance(w, ast.Constant) and _WRITE_MODE.fullmatch(str(w.value)) for w in words)


def _pieces(node: ast.AST) -> list[ast.expr]:
    """The parts of an f-string, of a + b or a / b, or of a call that joins paths."""
    if isinstance(node, ast.JoinedStr):
        return node.values
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Div):
        return [node.left, node.right]
    return node.args if isinstance(node, ast.Call) and _is_call(node, _JOINERS) else []


def _text(path: ast.AST, environment: Mapping[str, str]) -> str:
    text = ""
    pending: list[ast.AST] = [path]
    while pending:
        node = pending.pop()
        glued = isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "op", None), ast.Add)
        if pieces := _pieces(node):
            between = ast.Constant("" if glued else "/")
            pending += [each for piece in reversed(pieces) for each in (between, piece)][1:]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            text += node.value
        else:
            text += environment.get(_variable(node), "*")
    return text
