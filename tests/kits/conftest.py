import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from croupier_tournaments.bots.programs import program_at
from croupier_tournaments.kits.files import LANGUAGES
from helpers import croupier

AUTHORS_FILES = {
    "python": "bot.py",
    "typescript": "src/bot.ts",
    "go": "bot.go",
    "rust": "src/main.rs",
    "java": "src/main/java/Mine.java",
    "cpp": "bot.cc",
    "perl": "bot.pl",
}
PROBES = Path(__file__).with_name("probes")


def _build(folders):
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(2) as pool:
        # Optimising gRPC would take longer than all the tests together.
        patch.setenv("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
        patch.setenv("CMAKE_BUILD_TYPE", "None")
        return dict(zip(folders, pool.map(program_at, folders.values()), strict=True))


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    """What `croupier new` writes, by language."""
    parent = tmp_path_factory.mktemp("my bots")
    for language in LANGUAGES:
        croupier("new", language, "--language", language, cwd=parent)
    return {language: parent / language for language in LANGUAGES}


@pytest.fixture(scope="session")
def kits(folders):
    """The kits' programs. Commands that are given their folders find these builds in the cache."""
    return _build(folders)


@pytest.fixture(scope="session")
def probes(folders, kits):
    """Each kit with only the author's file changed. In the same folder, that is a quick build."""
    files = {language: folders[language] / name for language, name in AUTHORS_FILES.items()}
    originals = {file: file.read_text() for file in files.values()}
    try:
        for language, file in files.items():
            if language == "perl":
                act = (PROBES / "act.pl").read_text()
                head, tail = re.split(r"(?ms)^sub act.*?^}\n", originals[file])
                file.write_text(head + act + tail)
            else:
                file.write_text((PROBES / file.name).read_text())
        return _build(folders)
    finally:
        for file, text in originals.items():
            file.write_text(text)
