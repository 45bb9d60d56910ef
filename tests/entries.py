"""Bots as files, folders and archives."""

import io
import json
import stat
import tarfile
import zipfile
from textwrap import dedent, indent


class Link(str):
    """In place of a file's content: a symbolic link to this path."""


def manifest(name="ada", language="python", run="python bot.py", **more):
    keys = {"name": name, "language": language, "run": run} | more
    return "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in keys.items()).encode()


def python_bot(name="ada", setup="", act="", **more):
    """`setup` runs before the bot dials, and `act` before each of its moves."""
    source = (
        f"from croupier_bot import Bot, run\n{dedent(setup)}\n"
        "class Mine(Bot):\n"
        "    def act(self, turn):\n"
        f"{indent(dedent(act), ' ' * 8)}\n"
        "        return max(turn.legal, key=lambda move: move.count)\n"
        "run(Mine)\n"
    )
    return {"bot.toml": manifest(name, **more), "bot.py": source.encode()}


def under(prefix, files):
    return {prefix + name: data for name, data in files.items()}


def write_folder(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(data, Link):
            (folder / name).symlink_to(data)
        else:
            (folder / name).write_bytes(data)
    return folder


def write_zip(path, files, method=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            info = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name)
            if isinstance(data, Link):
                info.external_attr = (stat.S_IFLNK | 0o777) << 16
            archive.writestr(info, data, method)
    return path


def write_tar(path, files, **options):
    """A `TarInfo` in place of a name is added as it is."""
    with tarfile.open(path, "w:gz", compresslevel=1, **options) as archive:
        for name, data in files.items():
            info = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            if isinstance(data, Link):
                info.type, info.linkname, data = tarfile.SYMTYPE, data, b""
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return path
