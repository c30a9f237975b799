"""Headless Chromium, driven over its DevTools pipe."""

import base64
import json
import os
import pathlib
import shutil
import subprocess
import tempfile

CTRL, SHIFT = 2, 8
# Without its code, a key does not scroll anything by default.
KEY_CODES = {"PageUp": 33, "PageDown": 34, "ArrowUp": 38, "ArrowDown": 40}


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


class User:
    """What a person does in any browser, given its evaluate(), mouse() and type()."""

    def text(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).innerText")

    def box(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")

    def wait_for(self, expression):
        """Its first value that is true, within 1,000 frames."""
        return next(filter(None, (self.evaluate(expression) for _ in range(500))))

    def drag(self, start, end, before_release=(), **more):
        self.mouse("Pressed", *start, **more)
        self.mouse("Moved", *end, is_down=True, **more)
        self.type(before_release)
        self.mouse("Released", *end, **more)

    def click(self, selector):
        box = self.box(selector)
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.drag(middle, middle)

    def choose(self, selector, value):
        """A headless browser has no menus to open. Like a real one, it reports only a change."""
        self.evaluate(f"""((menu, value) => menu.value !== value &&
            ((menu.value = value), menu.dispatchEvent(new Event("change"))))
            (document.querySelector({json.dumps(selector)}), {json.dumps(value)})""")


class Browser(User):
    """One tab. `faults` gathers what the page logs or throws, and `requests` what it loads."""

    def __init__(self, width=1440, height=860, scale=1):
        self.faults, self.requests = [], []
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._session, self._last_id, self._unread, self._is_loaded = {}, 0, b"", False
        # Chromium reads descriptor 3 and writes to 4. Its sandbox does not run as root or in most containers.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", find_chromium(), "--headless",
             "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
             "--no-first-run", "--disable-background-networking", "--disable-component-update",
             "--disable-extensions", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server",
             f"--user-data-dir={self._profile.name}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale,
                  mobile=False)

    def close(self):
        self._process.terminate()
        self._process.communicate()
        self._profile.cleanup()

    def _receive(self):
        while b"\0" not in self._unread:
            more = os.read(self._process.stdout.fileno(), 1 << 20)
            if not more:
                raise RuntimeError("Chromium ended")
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        method = message.get("method")
        if method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.faults.append(message["params"])
        elif method == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        elif method == "Page.loadEventFired":
            self._is_loaded = True
        return message

    def call(self, method, **params):
        self._last_id += 1
        command = {"id": self._last_id, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(command).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._receive()).get("id") != self._last_id:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def open(self, path):
        """Returns the page's URL."""
        url = pathlib.Path(path).resolve().as_uri()
        self.requests.clear()
        self._load("Page.navigate", url=url)
        return url

    def _load(self, method, **params):
        self._is_loaded = False
        self.call(method, **params)
        while not self._is_loaded:
            self._receive()

    def reload(self):
        self.requests.clear()
        self._load("Page.reload")

    def evaluate(self, expression):
        """Its value, once the page has drawn what is due."""
        frames = "new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))"
        answer = self.call("Runtime.evaluate", expression=f"{frames}.then(() => ({expression}))",
                           awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['exceptionDetails']}; before it: {self.faults}")
        return answer["result"].get("value")

    def mouse(self, kind, x, y, is_down=False, **more):
        """The kind is Pressed, Moved, Released or Wheel."""
        if kind in ("Pressed", "Released") or is_down:
            more.update(button="left", clickCount=int(not is_down), buttons=int(kind != "Released"))
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **more)

    def type(self, keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=key if len(key) == 1 else "",
                      windowsVirtualKeyCode=KEY_CODES.get(key, 0))
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def prefer(self, scheme):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self, path):
        self.evaluate("0")
        pathlib.Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
