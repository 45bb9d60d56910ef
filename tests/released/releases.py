"""The folders that released commits wrote."""

import json
import shutil
import zipfile
from pathlib import Path

QUIET = {"workers": 1, "progress": False}


class Release:
    def __init__(self, revision):
        self.folder = Path(__file__).with_name(revision)
        self.standings = json.loads((self.folder / "standings.json").read_text())
        self.secrets = json.loads((self.folder / "secrets.json").read_text())

    def copied(self, folder):
        shutil.copytree(self.folder, folder, dirs_exist_ok=True)
        (folder / "croupier.sqlite").rename(folder / "croupier.db")
        return folder

    def exported(self, name):
        return zipfile.Path(self.folder / "exports.zip", f"{name}.jsonl").read_text()

    def games(self, name):
        return list(map(json.loads, self.exported(name).splitlines()))
