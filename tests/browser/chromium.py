"""Drives pages from disk in real headless Chromium, as a person would.

with Chromium() as browser:
    page = browser.open("report.html#cases")
    page.click("button", text="Download")
    page.assert_clean()
"""

import base64
import json
import math
import tempfile
import time
from pathlib import Path

from devtools import PATIENCE, BrowserError, DevTools

KEY_CODES = {
    "Backspace": 8,
    "Tab": 9,
    "Enter": 13,
    "Escape": 27,
    " ": 32,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
}
MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}

# Where the mouse can reach an element, or null while it is absent, hidden or covered.
POINT_ON = """(selector, text, across) => {
  const element = [...document.querySelectorAll(selector)].find(
    (each) => each.getClientRects().length > 0 && each.textContent.includes(text));
  if (!element) return null;
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const box = element.getClientRects()[0];
  const point = { x: box.left + box.width * across, y: box.top + box.height / 2 };
  return element.contains(document.elementFromPoint(point.x, point.y)) ? point : null;
}"""
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


class Chromium:
    def __init__(self):
        self.devtools = DevTools()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def open(self, address, width=1280, height=900, dark=False):
        """A tab that shares no storage with any other, showing FILE or FILE#HASH."""
        page = Page(self.devtools)
        page.viewport(width, height)
        page.colour_scheme("dark" if dark else "light")
        page.go(address)
        return page

    def close(self):
        self.devtools.close()


class Page:
    def __init__(self, devtools):
        self.errors = []  # Console errors and exceptions.
        self.requests = []  # Every address asked for but the page's own, blob: and data:.
        self._devtools = devtools
        self._own = set()
        self._frame = {}
        self._downloads = Path(tempfile.mkdtemp(dir=devtools.folder))
        self._context = devtools.call("Target.createBrowserContext")
        target = devtools.call("Target.createTarget", url="about:blank", **self._context)
        self._session = devtools.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        devtools.listeners[self._session] = self._record
        for domain in ["Page", "Runtime", "Log", "Network"]:
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        saving = {"behavior": "allow", "downloadPath": str(self._downloads)}
        devtools.call("Browser.setDownloadBehavior", **saving, **self._context)

    def call(self, method, **params):
        return self._devtools.call(method, self._session, **params)

    def _record(self, event, about):
        if event == "Runtime.exceptionThrown":
            self.errors.append(describe(about["exceptionDetails"]))
        elif event == "Runtime.consoleAPICalled" and about["type"] in ("error", "assert"):
            parts = (str(each.get("value", each.get("description"))) for each in about["args"])
            self.errors.append(" ".join(parts))
        elif event == "Log.entryAdded" and about["entry"]["level"] == "error":
            self.errors.append(about["entry"]["text"])
        elif event == "Page.javascriptDialogOpening":
            raise BrowserError(f"the page opened a dialog: {about['message']}")
        elif event in ("Network.requestWillBeSent", "Network.webSocketCreated"):
            url = about.get("request", about)["url"]
            if url not in self._own and not url.startswith(("blob:", "data:")):
                self.requests.append(url)

    def problems(self):
        self.settle()
        return self.errors + [f"request for {url}" for url in self.requests]

    def assert_clean(self):
        if problems := self.problems():
            raise BrowserError("\n".join(["the page is not clean:", *problems]))

    def go(self, address):
        file, mark, fragment = str(address).partition("#")
        url = Path(file).resolve(strict=True).as_uri()
        self._own.add(url)
        if failure := self.call("Page.navigate", url=url + mark + fragment).get("errorText"):
            raise BrowserError(f"{address}: {failure}")
        self.wait("location.protocol === 'file:' && document.readyState === 'complete'")
        self.settle()

    def enter_frame(self):
        """From here on, the page is its one frame, which must lie at the top left."""
        [child] = self.call("Page.getFrameTree")["frameTree"]["childFrames"]
        world = self.call("Page.createIsolatedWorld", frameId=child["frame"]["id"])
        self._frame = {"contextId": world["executionContextId"]}

    def back(self):
        history = self.call("Page.getNavigationHistory")
        entry = history["entries"][history["currentIndex"] - 1]
        self.call("Page.navigateToHistoryEntry", entryId=entry["id"])
        self.wait("(url) => location.href === url", entry["url"])
        self.settle()

    def evaluate(self, script, *arguments):
        """The value of an expression, awaited. Given arguments, it is a function to call."""
        if arguments:
            script = f"({script})(...JSON.parse({json.dumps(json.dumps(arguments))}))"
        settings = {"awaitPromise": True, "returnByValue": True, **self._frame}
        answer = self.call("Runtime.evaluate", expression=script, **settings)
        if "exceptionDetails" in answer:
            raise BrowserError(f"{describe(answer['exceptionDetails'])}\nin {script}")
        return answer["result"].get("value")

    def wait(self, script, *arguments, seconds=20):
        """Evaluates until the value is true as JavaScript sees it, and returns the value."""
        deadline = time.monotonic() + seconds
        while (value := self.evaluate(script, *arguments)) in (None, False, ""):
            if time.monotonic() > deadline:
                raise BrowserError("\n".join([f"never true: {arguments} {script}", *self.errors]))
            time.sleep(0.01)
        return value

    def settle(self):
        self.evaluate(NEXT_FRAME)

    def texts(self, selector):
        script = "(all) => [...document.querySelectorAll(all)].map((each) => each.textContent)"
        return self.evaluate(script, selector)

    def click(self, selector, text="", across=0.5):
        """Clicks the first visible match that holds `text`, at a share of its width."""
        point = self.wait(POINT_ON, selector, text, across)
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **point)
        for kind in ["mousePressed", "mouseReleased"]:
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)
        self.settle()

    def focus(self, selector):
        self.wait("(one) => document.querySelector(one) !== null", selector)
        self.evaluate("(one) => document.querySelector(one).focus()", selector)

    def press(self, *keys, on=None, holding=None):
        """Presses keys (characters, or names from KEY_CODES) on a selector, else on the focus."""
        if on:
            self.focus(on)
        for key in keys:
            event = {"key": key, "modifiers": MODIFIERS[holding] if holding else 0}
            if key in KEY_CODES or (key.isascii() and key.isalnum()):
                event["windowsVirtualKeyCode"] = KEY_CODES.get(key) or ord(key.upper())
            typed = "\r" if key == "Enter" else key
            typed = typed if len(typed) == 1 and holding in (None, "Shift") else ""
            self.call("Input.dispatchKeyEvent", type="keyDown", text=typed, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)
        self.settle()

    def type(self, text, on=None):
        self.press(*text, on=on)

    def viewport(self, width, height=900):
        size = {"width": width, "height": height, "deviceScaleFactor": 1}
        self.call("Emulation.setDeviceMetricsOverride", mobile=False, **size)

    def colour_scheme(self, scheme, media=""):
        """`scheme` is light or dark. With media="print", the page is styled as for paper."""
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", media=media, features=features)

    def download(self):
        """Waits for the file that the page is saving, and returns its name and its bytes."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            files = list(self._downloads.iterdir())
            unfinished = any(f.suffix == ".crdownload" or f.name[0] == "." for f in files)
            if files and not unfinished and (content := files[0].read_bytes()):
                files[0].unlink()
                return files[0].name, content
            self.settle()
        raise BrowserError("\n".join(["nothing was downloaded", *self.errors]))

    def pdf(self):
        return base64.b64decode(self.call("Page.printToPDF", printBackground=True)["data"])

    def screenshot(self):
        """The whole page, as PNG."""
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        clip = {side: math.ceil(size[side]) for side in ["x", "y", "width", "height"]}
        shot = self.call(
            "Page.captureScreenshot", captureBeyondViewport=True, clip={**clip, "scale": 1}
        )
        return base64.b64decode(shot["data"])

    def close(self):
        del self._devtools.listeners[self._session]
        self._devtools.call("Target.disposeBrowserContext", **self._context)


def describe(details):
    return details.get("exception", {}).get("description") or details["text"]
