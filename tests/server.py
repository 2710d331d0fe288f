"""Runs the real `evenhand` command, as users do."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import psycopg

from evenhand.service.database.embedded import EmbeddedPostgres
from tests.api import Api
from tests.waiting import PATIENCE, eventually

EVENHAND = str(Path(sys.executable).with_name("evenhand"))
# The one loopback address that webhooks may reach; tests of refusal use the others.
LISTED_ADDRESS = "127.0.0.2"


def environment(**settings):
    """A developer's own database must never be the one that is tested."""
    inherited = {k: v for k, v in os.environ.items() if k != "EVENHAND_DATABASE_URL"}
    return inherited | {f"EVENHAND_{name.upper()}": str(v) for name, v in settings.items()}


def evenhand(*arguments, env=None, **settings):
    command = [EVENHAND, *map(str, arguments)]
    env = environment(**settings) | (env or {})
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, folder, *options, **settings):
        self.data_dir = folder / "data folder"
        self.log = folder / "server.log"
        self.options = options
        self.settings = {"data_dir": self.data_dir, "workers": 1, "summaries": "on_request"}
        self.settings |= {"port": free_port(), "webhook_networks": LISTED_ADDRESS} | settings
        self.url = f"http://127.0.0.1:{self.settings['port']}"
        self._keys = {}
        folder.mkdir(exist_ok=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [EVENHAND, "serve", *self.options],
                env=environment(**self.settings),
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        eventually(self._answers)

    def _answers(self):
        assert self.process.poll() is None, self.log.read_text()
        probe = "readyz" if self.settings["workers"] else "healthz"
        try:
            return httpx.get(f"{self.url}/{probe}").is_success
        except httpx.TransportError:
            return False

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def key(self, role):
        if "admin" not in self._keys:
            made = evenhand("keys", "create", "--role", "admin", **self.settings)
            assert made.returncode == 0, made.stderr
            self._keys["admin"] = made.stdout.removesuffix("\n")
        if role not in self._keys:
            self._keys[role] = self.client().post("/keys", json={"role": role}).json()["key"]
        return self._keys[role]

    def client(self, role="admin"):
        headers = {"Authorization": f"Bearer {self.key(role)}"} if role else {}
        return Api(httpx.Client(base_url=f"{self.url}/v1", headers=headers, timeout=PATIENCE))

    def get_page(self, path):
        with httpx.Client(base_url=f"{self.url}/app", timeout=PATIENCE) as browser:
            browser.post("/sign-in", data={"key": self.key("recruiter")})
            return browser.get(path).raise_for_status().text

    def database(self):
        return psycopg.connect(EmbeddedPostgres(self.data_dir).conninfo(), autocommit=True)
