import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from croupier_tournaments.bots.resolve import program_at
from croupier_tournaments.kits.files import LANGUAGES, write_kit
from kit_layout import AUTHORS_FILES, SEARCH_EXAMPLES

PROBES = Path(__file__).with_name("probes")


def _build(folders):
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(2) as pool:
        # Optimising gRPC would take longer than all the tests together.
        patch.setenv("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
        patch.setenv("CMAKE_BUILD_TYPE", "None")
        patch.setenv("GOGC", "400")  # for the compiler, whose runs are short
        return dict(zip(folders, pool.map(program_at, folders.values()), strict=True))


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    """What `croupier new` writes, by language."""
    parent = tmp_path_factory.mktemp("my bots")
    for language in LANGUAGES:
        write_kit(language, parent / language)
    return {language: parent / language for language in LANGUAGES}


@pytest.fixture(scope="session")
def kits(folders):
    """The kits' programs. Commands that are given their folders find these builds in the cache."""
    return _build(folders)


def _build_with(folders, texts):
    """Those kits with only the author's file changed. In the same folder, that is a quick build."""
    files = {language: folders[language] / AUTHORS_FILES[language] for language in texts}
    originals = {file: file.read_text() for file in files.values()}
    try:
        for language, file in files.items():
            file.write_text(texts[language])
        return _build({language: folders[language] for language in texts})
    finally:
        for file, text in originals.items():
            file.write_text(text)


@pytest.fixture(scope="session")
def probes(folders, kits):
    head, tail = re.split(r"(?ms)^sub act.*?^}\n", (folders["perl"] / "bot.pl").read_text())
    texts = {"perl": head + (PROBES / "act.pl").read_text() + tail}
    for language in LANGUAGES:
        if language != "perl":
            texts[language] = (PROBES / Path(AUTHORS_FILES[language]).name).read_text()
    return _build_with(folders, texts)


@pytest.fixture(scope="session")
def searchers(folders, kits):
    texts = {name: (folders[name] / path).read_text() for name, path in SEARCH_EXAMPLES.items()}
    return _build_with(folders, texts)
