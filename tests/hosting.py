"""A real `croupier host` on loopback, and visitors to it. Import the fixtures in a conftest.py."""

import os
import re
import shutil
import signal
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
import requests

from entries import python_bot, write_zip
from helpers import start, wait_until, write_tournament

INVITE = "open sesame"
MARKUP = "<img src=x onerror=alert(1)></script>&amp;\"'"
PERSIAN = "تیم شماره ۱ (آس)"


def in_seconds(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


class Host:
    """Without `docker`, it is pointed at an engine that is not there, so uploads stay queued."""

    def __init__(self, folder, docker=False, flags=(), **settings):
        self.folder, self.docker, self.flags, self.port = folder, docker, flags, 0
        self.env, self.process = {}, None
        self.settings = {
            "name": "Cup",
            "deadline": in_seconds(86_400),
            "invite_code": INVITE,
            "ladder": {"house_bots": ["random", "greedy"], "games_per_bot": 8},
            "final": {"deals": 4},
            "clock": {"startup": 60.0, "move": 1.0},
        } | settings

    def write(self, **changes):
        self.settings |= changes
        return write_tournament(
            self.folder, None, "cup.toml", **self.settings, deals=None, seed=None
        )

    def start(self, *flags, **changes):
        engine = {} if self.docker else {"DOCKER_HOST": f"unix://{self.folder}/no-engine"}
        where = "--listen", f"127.0.0.1:{self.port}", "--workers", 1
        with (self.folder / "stderr").open("a") as stderr:
            command = "host", self.write(**changes), *where, *self.flags, *flags
            self.process = start(*command, cwd=self.folder, env=engine | self.env, stderr=stderr)
        for line in self.process.stdout:
            if "organiser's secret" in line:
                self.organiser_secret = line.split()[-1]
            if found := re.search(r"is at (http://.*:(\d+))", line):
                self.url, self.port = found[1], int(found[2])
                return self
        raise AssertionError(self.stderr)

    @property
    def stderr(self):
        return (self.folder / "stderr").read_text()

    def stop(self, how=signal.SIGTERM):
        process, self.process = self.process, None
        if process:
            process.send_signal(how)
            try:
                process.communicate(timeout=60)
            except subprocess.TimeoutExpired:
                process.kill()
                raise
            assert process.returncode == (-how if how == signal.SIGKILL else 0), self.stderr
            assert "Traceback" not in self.stderr, self.stderr

    def kill(self):
        self.stop(signal.SIGKILL)

    def restart(self, *flags, **changes):
        self.stop()
        return self.start(*flags, **changes)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def json(self, path):
        response = Visitor(self).get(path)
        response.raise_for_status()
        return response.json()

    def games(self, part):
        """By bot."""
        return {r["name"]: r["games"] for r in self.json(f"/{part}/standings.json")["standings"]}

    def wait_for(self, phase):
        wait_until(lambda: self.json("/api/competition")["phase"] == phase, 240)

    def team(self, name):
        visitor = Visitor(self)
        page = visitor.post("/sign-up", name=name, invite_code=INVITE)
        assert page.status_code == 200, page.text
        visitor.secret = shown_secret(page)
        return visitor

    def id_of(self, team):
        row = rf'/organiser/teams/(\d+)"><bdi class="name">{team}<'
        return re.search(row, self.organiser().get("/organiser").text)[1]

    def organiser(self):
        visitor = Visitor(self)
        assert visitor.post("/sign-in", secret=self.organiser_secret).status_code == 303
        return visitor


class Visitor:
    """Keeps cookies, and follows no redirect."""

    def __init__(self, host, **headers):
        self.host, self.secret, self.session = host, None, requests.Session()
        self.session.trust_env = False
        self.session.headers.update({"Connection": "close"} | headers)

    def ask(self, method, path, **options):
        url = self.host.url + path
        return self.session.request(method, url, allow_redirects=False, timeout=120, **options)

    def get(self, path, **headers):
        return self.ask("GET", path, headers=headers)

    def post(self, path, file=None, headers=None, **fields):
        return self.ask("POST", path, data=fields, files=file and {"file": file}, headers=headers)

    def own_page(self):
        page = self.get("/team")
        return self.get("/organiser") if page.status_code == 303 else page

    @property
    def token(self):
        return re.search(r'name="token" value="(\w+)"', self.own_page().text)[1]

    def submit(self, path, file=None, **fields):
        """Posts a form as its page would."""
        return self.post(path, file, token=self.token, **fields)

    def api(self, path, data=None):
        method, headers = (
            "GET" if data is None else "POST",
            {"Authorization": f"Bearer {self.secret}"},
        )
        return self.ask(method, f"/api/{path}", data=data, headers=headers)

    def upload(self, **bot):
        """Returns the upload's id."""
        response = self.api("uploads", archive(self.host.folder, **bot).read_bytes())
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def outcome(self, id):
        wait_until(lambda: self.api(f"uploads/{id}").json()["status"] != "queued", 240)
        return self.api(f"uploads/{id}").json()


def archive(folder, file="bot.zip", **bot):
    return write_zip(folder / file, python_bot(**bot))


def shown_secret(page):
    return re.search(r'id="secret">(\w+)<', page.text)[1]


in_both_browsers = pytest.mark.parametrize(
    "browser",
    ["chromium", pytest.param("firefox", marks=pytest.mark.xdist_group("firefox"))],
    indirect=True,
)

# Playwright turns off Firefox's updates and telemetry. These stop its other calls home.
QUIET_FIREFOX = {
    "network.dns.disabled": True,  # The tests' pages need no name looked up.
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.region.network.url": "",
    "extensions.systemAddon.update.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.server": "",
    "ui.useOverlayScrollbars": 1,  # They take no room, as on a phone and in headless Chromium.
    # Each page would otherwise cost several processes.
    "fission.autostart": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "dom.ipc.keepProcessesAlive.file": 1,
    "dom.ipc.processPrelaunch.enabled": False,
}


@pytest.fixture(scope="module")
def browser(request):
    """Chromium, and then Firefox too for a test that is marked `in_both_browsers`."""
    from playwright.sync_api import sync_playwright

    name = getattr(request, "param", "chromium")
    # Chromium's headless shell draws no window around a page, which halves the CPU time.
    path = shutil.which(f"{name}-headless-shell") or shutil.which(name)
    assert path, f"these tests need `{name}` on the PATH"
    with sync_playwright() as playwright:
        if name == "chromium":
            yield playwright.chromium.launch(
                executable_path=path, chromium_sandbox=False, env=os.environ
            )
        else:
            # This channel drives an ordinary Firefox, by WebDriver BiDi. Firefox heeds the setting
            # of services.settings.server only with this variable.
            yield playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=path,
                firefox_user_prefs=QUIET_FIREFOX,
                env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
            )


@pytest.fixture
def new_page(browser):
    """Opens pages that share no cookies. The test fails if one logs an error."""
    errors, contexts = [], []

    def open_page(**options):
        contexts.append(context := browser.new_context(**options))
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.on("console", lambda note: note.type == "error" and errors.append(note.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == [], errors
