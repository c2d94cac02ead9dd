"""A headless Chromium with no network, and its DevTools protocol over a pair of pipes."""

import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

PATIENCE = 60  # Seconds, and generous: only a failing test waits so long.
NO_BROWSER = "no Chromium or Chrome is on the PATH: install one, or name it in ASSAY_TEST_BROWSER"
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-default-browser-check",
    "--no-sandbox",  # It cannot start as root or in most containers, and the pages are our own.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-breakpad",
    "--disable-smooth-scrolling",
    "--hide-scrollbars",
    "--password-store=basic",
    "--lang=en-US",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--disable-features=MediaRouter,OptimizationHints,Translate,NetworkTimeServiceQuerying,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,IsolateSandboxedIframes",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


class BrowserError(AssertionError):
    """The browser or the page did not do what was asked."""


def find_browser():
    named = os.environ.get("ASSAY_TEST_BROWSER")
    # On Ubuntu, chromium is a snap, which cannot see /tmp. So Chrome comes first.
    found = map(shutil.which, ["google-chrome", "chromium", "chromium-browser"])
    return named or next(filter(None, found), None)


class DevTools:
    def __init__(self):
        program = find_browser()
        if not program:
            raise BrowserError(NO_BROWSER)
        self.folder = Path(tempfile.mkdtemp(prefix="assay-browser-"))
        self.listeners = {}  # By session; the browser's own events come under None.
        self._last_id = 0
        self._unread = bytearray()
        # Chromium reads descriptor 3 and writes to 4.
        on_pipes = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh"]
        with open(self.folder / "log", "wb") as log:
            self._process = subprocess.Popen(
                [*on_pipes, program, *FLAGS, f"--user-data-dir={self.folder}/profile"]
                + ["--no-startup-window"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**os.environ, "XDG_CONFIG_HOME": str(self.folder)},
                start_new_session=True,
            )

    def call(self, method, session=None, **params):
        """Sends a command and returns its result. Events that come first go to the listeners."""
        self._last_id += 1
        command = {"id": self._last_id, "method": method, "params": params}
        if session:
            command["sessionId"] = session
        self._process.stdin.write(json.dumps(command).encode() + b"\0")
        self._process.stdin.flush()
        deadline = time.monotonic() + PATIENCE
        while (message := self._read(deadline, method)).get("id") != command["id"]:
            if "method" in message and (listener := self.listeners.get(message.get("sessionId"))):
                listener(message["method"], message.get("params", {}))
        if "error" in message:
            raise BrowserError(f"{method}: {message['error']['message']}")
        return message["result"]

    def _read(self, deadline, awaited):
        pipe = self._process.stdout.fileno()
        while (end := self._unread.find(0)) < 0:
            if not select.select([pipe], [], [], max(0, deadline - time.monotonic()))[0]:
                raise BrowserError(f"{awaited}: no answer in {PATIENCE} s")
            if not (chunk := os.read(pipe, 1 << 20)):
                log = (self.folder / "log").read_text(errors="replace")
                raise BrowserError(f"{awaited}: the browser ended\n{log[-2000:]}")
            self._unread += chunk
        message = json.loads(self._unread[:end])
        del self._unread[: end + 1]
        return message

    def close(self):
        os.killpg(self._process.pid, signal.SIGKILL)  # Its own group; the profile is thrown away.
        self._process.communicate()
        shutil.rmtree(self.folder, ignore_errors=True)
