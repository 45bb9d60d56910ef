"""The paths that a bot's code mentions, found by reading it and running nothing.

A path that is taken in needlessly costs a replay when it changes, and one that is missed would keep
a retrained bot's old results. So a mention counts unless it is clearly not for reading.
"""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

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


def python_mentions(modules: Iterable[list[ast.AST]]) -> Iterator[tuple[int, str]]:
    """Each text that may be a path to read, after the index of its module. A * stands for any part
    that is computed. The modules are read together, since one may use another's constant."""
    nodes = [(index, node) for index, module in enumerate(modules) for node in module]
    uses = _Uses([node for _, node in nodes])
    for index, node in nodes:
        is_whole = _pieces(node) or isinstance(node, ast.Constant)
        if is_whole and node not in uses.pieces and uses.may_be_read(node):
            yield index, _PLACEHOLDER.sub("*", _text(node))


def words_in(command: Sequence[str]) -> list[str]:
    """The words of a command that may be paths to read, also within a script for `sh -c`."""
    return re.split(r"[\s=:;]+", os.fsdecode(_WRITTEN.sub(b"", os.fsencode(" ".join(command)))))


def names_in(content: bytes, names: Iterable[str]) -> list[str]:
    """Those of the file names that a script, a settings file or a compiled program mentions."""
    content = _WRITTEN.sub(b"", content)

    def spellings(name: bytes) -> list[bytes]:
        """A name with no dot may be any word, so it must look like a path. So must a module's."""
        stem, dot, _ = name.rpartition(b".")
        forms = [b'/%b"', b"/%b'"] if dot else [b"%b/", b'"%b"', b"'%b'", b"./%b"]
        return [form % (stem or name) for form in forms] + [name] * bool(dot)

    return [name for name in names if any(s in content for s in spellings(os.fsencode(name)))]


class _Uses:
    """Follows a path from where it is spelled out, through variables, to the calls that get it."""

    def __init__(self, nodes: list[ast.AST]) -> None:
        self.pieces = {piece for node in nodes for piece in _pieces(node)}
        self._parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        self._loads: defaultdict[str, list[ast.AST]] = defaultdict(list)
        for node in nodes:
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                self._loads[_name(node)].append(node)

    def may_be_read(self, path: ast.AST) -> bool:
        pending, followed = [path], set[str]()
        while pending:
            user = self._user(pending.pop())
            if isinstance(user, ast.Assign | ast.AnnAssign):
                targets = user.targets if isinstance(user, ast.Assign) else [user.target]
                for name in set(map(_name, targets)) - followed:
                    if not self._loads[name]:
                        return True
                    followed.add(name)
                    pending += self._loads[name]
            elif not (isinstance(user, ast.Call) and _does_not_read(user)):
                return True
        return False

    def _user(self, node: ast.AST) -> ast.AST:
        """The nearest node above that does more than make a longer path of this one."""
        makers = ast.BinOp | ast.JoinedStr | ast.FormattedValue | ast.Attribute | ast.keyword
        node = self._parents[node]
        while isinstance(node, makers) or _is_call(node, _PATH_MAKERS):
            node = self._parents[node]
        return node


def _name(node: ast.AST) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _is_call(node: ast.AST, names: tuple[str, ...]) -> bool:
    return isinstance(node, ast.Call) and _name(node.func) in names


def _does_not_read(call: ast.Call) -> bool:
    if _name(call.func) != "open":
        return bool(_NOT_READERS.fullmatch(_name(call.func)))
    words = [*call.args, *(each.value for each in call.keywords)]
    return any(isinstance(w, ast.Constant) and _WRITE_MODE.fullmatch(_text(w)) for w in words)


def _pieces(node: ast.AST) -> list[ast.expr]:
    """The parts of an f-string, of a + b or a / b, or of a call that joins paths."""
    if isinstance(node, ast.JoinedStr):
        return node.values
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Div):
        return [node.left, node.right]
    return node.args if isinstance(node, ast.Call) and _is_call(node, _JOINERS) else []


def _text(path: ast.AST) -> str:
    text = ""
    pending: list[ast.AST] = [path]
    while pending:
        node = pending.pop()
        glued = isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "op", None), ast.Add)
        if pieces := _pieces(node):
            between = ast.Constant("" if glued else "/")
            pending += [each for piece in reversed(pieces) for each in (between, piece)][1:]
        else:
            value = node.value if isinstance(node, ast.Constant) else None
            text += value if isinstance(value, str) else "*"
    return text
