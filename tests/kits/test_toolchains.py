"""The kits with an old protoc, and with a Cargo.lock from another day."""

import json
import os
import platform
import re
import shutil
import subprocess

import pytest

from croupier_tournaments.kits.files import write_kit
from helpers import ROOT

pytestmark = [pytest.mark.toolchains, pytest.mark.xdist_group("kits"), pytest.mark.timeout(1800)]

RECIPES = ROOT / "tournaments/croupier_tournaments/submissions/images/recipes"


def shell(line, folder, first_on_path=None):
    path = os.pathsep.join(filter(None, [str(first_on_path or ""), os.environ["PATH"]]))
    done = subprocess.run(
        line,
        shell=True,
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def old_protoc(tmp_path_factory):
    """A folder with Ubuntu 22.04's version, as its makers publish it."""
    folder = tmp_path_factory.mktemp("protoc")
    machine = platform.machine().replace("aarch64", "aarch_64")
    shell(
        "mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
        f" -Dartifact=com.google.protobuf:protoc:3.12.4:exe:linux-{machine} -DoutputDirectory=."
        " && mv protoc-*.exe protoc && chmod +x protoc",
        folder,
    )
    assert shell("protoc --version", folder, folder) == "libprotoc 3.12.4\n"
    return folder


def test_the_go_kit_builds_with_protoc_3_12(old_protoc, kits, tmp_path):
    write_kit("go", tmp_path)
    shell("sh generate.sh && go build -buildvcs=false -o bot", tmp_path, old_protoc)
    assert "v3.12.4" in (tmp_path / "wire/game.pb.go").read_text()


def test_the_cpp_kit_makes_its_stubs_with_protoc_3_12(old_protoc, tmp_path):
    """They compile only against that version's headers."""
    write_kit("cpp", tmp_path)
    stubs = "make -C build -f CMakeFiles/croupier.dir/build.make croupier/v1/game.pb.cc"
    shell(f"cmake -G 'Unix Makefiles' -B build && {stubs}", tmp_path, old_protoc)
    assert "3012004" in (tmp_path / "build/croupier/v1/game.pb.h").read_text()


def test_the_images_cargo_builds_despite_a_lock_that_names_other_versions(tmp_path):
    """`make test-images` does this with the real image and kit."""

    def offer(version):
        crate = tmp_path / "crates/dice"
        (crate / "src").mkdir(parents=True, exist_ok=True)
        (crate / "Cargo.toml").write_text(f'[package]\nname = "dice"\nversion = "{version}"')
        (crate / "src/lib.rs").write_text("")
        (crate / ".cargo-checksum.json").write_text(json.dumps({"files": {}}))

    tools, bot = tmp_path / "bin", tmp_path / "bot"
    for folder in (tools, bot / "src", tmp_path / ".cargo"):
        folder.mkdir(parents=True)
    recipe = (RECIPES / "rust.sh").read_text()
    wrapper, settings = re.findall(r"(?ms)<<'END'\n(.*?)^END$", recipe)
    (tools / "cargo").write_text(wrapper)
    (tools / "cargo").chmod(0o755)
    shutil.copy(shell("rustc --print sysroot", bot).strip() + "/bin/cargo", tools / "cargo-itself")
    (tmp_path / ".cargo/config.toml").write_text(settings.replace("/opt/croupier", str(tmp_path)))
    (bot / "Cargo.toml").write_text('[package]\nname = "bot"\n[dependencies]\ndice = "1"')
    (bot / "src/lib.rs").write_text("")
    offer("1.0.1")
    shell("cargo generate-lockfile --offline", bot)
    offer("1.0.0")
    assert "locked to 1.0.1" in shell("! cargo check --offline 2>&1", bot)
    shell("cargo check --offline --locked", bot, tools)
