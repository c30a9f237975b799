"""Headless Firefox, driven over Marionette on a loopback port. It has the methods of browser.Browser."""

import base64
import json
import pathlib
import shutil
import socket
import subprocess
import tempfile
import time

from browser import CTRL, SHIFT, User

# WebDriver's codes.
KEYS = {"Enter": "\ue007", "Escape": "\ue00c", "PageUp": "\ue00e", "PageDown": "\ue00f", "ArrowUp": "\ue013",
        "ArrowDown": "\ue015", "Backspace": "\ue003", CTRL: "\ue009", SHIFT: "\ue008"}
WATCH = """window.faults = [];
    addEventListener("error", (event) => faults.push(event.message));
    addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));"""


class Firefox(User):
    """`faults` gathers what the page throws once it is loaded, and `requests` what it has loaded by then."""

    def __init__(self, width=1440, height=860, scale=1):
        self.faults, self.requests, self._last_id = [], [], 0
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        profile = pathlib.Path(self._profile.name)
        preferences = {"marionette.port": 0, "layout.css.devPixelsPerPx": str(scale),
                       "general.smoothScroll": False, "network.dns.disabled": True}
        (profile / "user.js").write_text(
            "".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()))
        self._process = subprocess.Popen(
            [shutil.which("firefox-esr") or "firefox", "--headless", "--marionette", "--remote-allow-system-access",
             "--no-remote", "--profile", profile], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        port = profile / "MarionetteActivePort"
        while not (port.exists() and port.read_text()):
            if self._process.poll() is not None:
                raise RuntimeError("Firefox ended")
            time.sleep(0.1)
        with socket.create_connection(("127.0.0.1", int(port.read_text()))) as connection:
            self._stream = connection.makefile("rwb")
        self._receive()
        self.call("WebDriver:NewSession", capabilities={})
        margins = self._run("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.call("WebDriver:SetWindowRect", width=width + margins[0], height=height + margins[1])

    def close(self):
        self._stream.close()
        self._process.terminate()
        self._process.wait()
        self._profile.cleanup()

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)) != b":":
            if not byte:
                raise RuntimeError("Firefox ended")
            length += byte
        return json.loads(self._stream.read(int(length)))

    def call(self, method, **params):
        self._last_id += 1
        command = json.dumps([0, self._last_id, method, params]).encode()
        self._stream.write(b"%d:%s" % (len(command), command))
        self._stream.flush()
        _, _, error, result = self._receive()
        if error:
            raise RuntimeError(f"{method}: {error['message']}")
        return result

    def _run(self, script, *arguments):
        return self.call("WebDriver:ExecuteScript", script=script, args=arguments)["value"]

    def _run_in_page(self, script):
        """The page's own scope is open only to its own scripts."""
        self._run("const root = document.documentElement;"
                  "const script = document.createElementNS(root.namespaceURI, 'script');"
                  "script.textContent = arguments[0]; root.append(script); script.remove();", script)

    def open(self, path):
        """Returns the page's URL."""
        url = pathlib.Path(path).resolve().as_uri()
        self.call("WebDriver:Navigate", url="about:blank")
        self.call("WebDriver:Navigate", url=url)
        self._watch()
        return url

    def reload(self):
        self.call("WebDriver:Refresh")
        self._watch()

    def _watch(self):
        self._run_in_page(WATCH)
        self.requests = self.evaluate("[location.href.split('#')[0], ...performance.getEntriesByType('resource')]")

    def evaluate(self, expression):
        """Its value, once the page has drawn what is due."""
        self._run_in_page(f"""window.answer =
            new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))
            .then(() => JSON.stringify([({expression}), faults.splice(0)]))""")
        value, faults = json.loads(self._run("return window.answer"))
        self.faults += faults
        return value

    def _act(self, kind, *actions):
        self.call("WebDriver:PerformActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def mouse(self, kind, x, y, modifiers=0, **more):
        """The kind is Pressed, Moved, Released or Wheel."""
        place = {"x": round(x), "y": round(y)}
        if modifiers:
            self._act("key", {"type": "keyDown", "value": KEYS[modifiers]})
        if kind == "Wheel":
            self._act("wheel", {"type": "scroll", **place, **more})
        else:
            button = {"Pressed": "pointerDown", "Released": "pointerUp"}.get(kind)
            self._act("pointer", {"type": "pointerMove", **place}, *([{"type": button, "button": 0}] if button else []))
        if modifiers:
            self._act("key", {"type": "keyUp", "value": KEYS[modifiers]})

    def type(self, keys):
        for key in keys:
            self._act("key", *({"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")))

    def prefer(self, scheme):
        self.call("Marionette:SetContext", value="chrome")
        self._run("Services.prefs.setIntPref('layout.css.prefers-color-scheme.content-override', arguments[0])",
                  ["dark", "light"].index(scheme))
        self.call("Marionette:SetContext", value="content")
        self.wait_for(f"matchMedia('(prefers-color-scheme: {scheme})').matches")

    def screenshot(self, path):
        self.evaluate("0")
        image = self.call("WebDriver:TakeScreenshot", full=False)["value"]
        pathlib.Path(path).write_bytes(base64.b64decode(image))
