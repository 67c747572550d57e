"""Open a page in headless Chromium, over its debugging pipe, and record what the page does."""

import json
import os
import signal
import subprocess
import threading
from contextlib import contextmanager

_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_PATIENCE = 240


class Browser:
    def __init__(self, process):
        self._process = process
        self._unread = b""
        self._calls = 0
        self._session = None
        self._events = []
        target = self._call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self._call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self._call(f"{domain}.enable")

    def open(self, path, fragment=""):
        """Load the page anew, even if only its fragment differs from the one that is open."""
        self._url = path.resolve().as_uri()
        self._load("about:blank", "Page.navigate", url="about:blank")
        self._load(self._url, "Page.navigate", url=self._url + fragment)

    def reload(self):
        self._load(self._url, "Page.reload")

    def _load(self, address, method, **params):
        self._events.clear()
        self._call(method, **params)
        while not self._seen("Page.loadEventFired") or not self.evaluate("location.href").startswith(address):
            self._receive()

    def click(self, selector):
        """Click with the mouse, which also moves the focus, in the middle of the first visible match."""
        (box, *_) = self.each(selector, "getBoundingClientRect().toJSON()")
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
        self.settle()

    def settle(self):
        self.evaluate("new Promise(done => setTimeout(() => requestAnimationFrame(done)))")

    def each(self, selector, what):
        """Return `what` of each matching element that a reader can see."""
        every = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{every}.filter(one => one.checkVisibility()).map(one => one.{what})")

    def texts(self, selector):
        return self.each(selector, "innerText")

    def choose(self, **values):
        """Set the filters of "Browse the answers"."""
        for name, value in values.items():
            field = f"document.getElementById('filters').elements.{name}"
            self.evaluate(f"{field}.value = {json.dumps(value)}")
            assert self.evaluate(f"{field}.value") == value
            self.evaluate(f"{field}.dispatchEvent(new Event('input', {{bubbles: true}}))")

    def resize(self, width, height=800):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self._call("Emulation.setDeviceMetricsOverride", **size)

    def evaluate(self, expression):
        reply = self._call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def requests(self):
        """What the page asked for, beside itself and the data that it holds."""
        urls = [event["request"]["url"] for event in self._seen("Network.requestWillBeSent")]
        return [url for url in urls if not url.startswith(self._url) and not url.startswith("data:")]

    def console(self):
        return [
            *(event["entry"]["text"] for event in self._seen("Log.entryAdded")),
            *(str(event["args"]) for event in self._seen("Runtime.consoleAPICalled")),
            *(str(event["exceptionDetails"]) for event in self._seen("Runtime.exceptionThrown")),
        ]

    def _seen(self, method):
        return [event["params"] for event in self._events if event["method"] == method]

    def _call(self, method, **params):
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": params}
        if self._session:
            message["sessionId"] = self._session
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (reply := self._receive()).get("id") != self._calls:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read1()
            assert chunk, "Chromium stopped"
            self._unread += chunk
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self._events.append(message)
        return message


@contextmanager
def browser(chromium, profile):
    command = [chromium, *_FLAGS, f"--user-data-dir={profile}"]
    if os.geteuid() == 0:
        command.append("--no-sandbox")
    # Chromium takes commands on descriptor 3, and answers on 4.
    wired = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(wired, start_new_session=True, **pipes) as process:
        watchdog = threading.Timer(_PATIENCE, os.killpg, (process.pid, signal.SIGKILL))
        watchdog.start()
        try:
            yield Browser(process)
        finally:
            watchdog.cancel()
            os.killpg(process.pid, signal.SIGKILL)
