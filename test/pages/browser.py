"""Drives a headless Chromium by mouse and keyboard, through the DevTools protocol on a pair of pipes."""

import base64
import json
import os
import select
import subprocess
from pathlib import Path
from typing import Any

KEY_CODES = {
    "Tab": 9,
    "Enter": 13,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
}
PATIENCE_SECONDS = 120


class Browser:
    """Any script error, or any complaint on the console, fails the next call."""

    def __init__(self, profile: Path) -> None:
        flags = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-smooth-scrolling",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--remote-debugging-pipe",
            f"--user-data-dir={profile}",
        ]
        # Chromium wants the pipes as descriptors 3 and 4.
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.received = b""
        self.calls = 0
        self.session: dict[str, str] = {}
        self.has_loaded = False
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        for domain in ("Page", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def close(self) -> None:
        self.process.terminate()
        self.process.communicate()

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        while b"\0" not in self.received:
            is_ready = select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]
            more = os.read(self.process.stdout.fileno(), 1 << 20) if is_ready else b""
            assert more, "Chromium has stopped answering"
            self.received += more
        text, self.received = self.received.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        event = message.get("method")
        is_complaint = event == "Log.entryAdded" and message["params"]["entry"]["level"] == "error"
        assert not is_complaint and event not in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled"), message
        self.has_loaded |= event == "Page.loadEventFired"
        return message

    def call(self, method: str, **parameters: Any) -> Any:
        assert self.process.stdin
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, page: Path, width: int, height: int = 800) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.has_loaded = False
        self.call("Page.navigate", url=page.resolve().as_uri())
        while not self.has_loaded:
            self.receive()

    def value(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, (expression, answer)
        return answer["result"].get("value")

    def each(self, selector: str, expression: str) -> list[Any]:
        """The expression's value for each `e` that matches and is displayed."""
        matches = f"[...document.querySelectorAll({json.dumps(selector)})].filter((e) => e.checkVisibility())"
        return list(self.value(f"{matches}.map((e) => {expression})"))

    def text(self, selector: str) -> str:
        return "\n".join(self.each(selector, "e.innerText"))

    def is_on_screen(self, selector: str) -> bool:
        """Whether the start of the first match can be seen, and is not covered."""
        seen = "(b => e.contains(document.elementFromPoint(b.left + 6, b.top + 6)))(e.getBoundingClientRect())"
        return self.each(selector, seen)[:1] == [True]

    def click(self, selector: str, index: int = 0) -> None:
        element = f"[...document.querySelectorAll({json.dumps(selector)})].filter((e) => e.checkVisibility())[{index}]"
        self.value(f"{element}.scrollIntoView({{block: 'center', inline: 'start'}})")
        x, y = self.value(
            f"(b => [b.left + Math.min(b.width / 2, 20), b.top + b.height / 2])({element}.getBoundingClientRect())"
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, key: str) -> None:
        code = KEY_CODES.get(key) or ord(key.upper())
        text = "\r" if key == "Enter" else key if len(key) == 1 else ""
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, text=text)
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)

    def tab_to(self, selector: str) -> None:
        for _ in range(200):
            self.press("Tab")
            if self.value(f"document.activeElement.matches({json.dumps(selector)})"):
                return
        raise AssertionError(f"the keyboard does not reach {selector}")

    def save_screenshot(self, file: Path, is_whole: bool) -> None:
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        whole = {"captureBeyondViewport": True, "clip": {**size, "scale": 1}} if is_whole else {}
        file.write_bytes(base64.b64decode(self.call("Page.captureScreenshot", **whole)["data"]))
