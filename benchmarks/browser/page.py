"""Works the outline screen with real input events, and reads the page's own clock."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Browser, Page

from benchmarks.browser.scenes import Scene

# `shown` gets the time at which each task's photo and all of its masks have been painted.
PROBE = """
window.probe = { shown: [], freezes: [], frames: [], submitted: 0 };
const seen = new WeakSet();
new MutationObserver(() => {
  const photo = document.querySelector(".viewer[aria-busy=false] .backdrop");
  if (!photo || seen.has(photo)) return;
  seen.add(photo);
  setTimeout(() => probe.shown.push(performance.now()));
}).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
new PerformanceObserver((list) => probe.freezes.push(...list.getEntries().map((task) => task.duration)))
  .observe({ type: "longtask" });
addEventListener("keydown", (event) => (probe.submitted = event.timeStamp), true);
"""
COUNT_FRAMES = """() => {
  const frames = (probe.frames = []);
  probe.freezes = [];
  requestAnimationFrame(function count(time) {
    frames.push(time);
    if (probe.frames === frames) requestAnimationFrame(count);
  });
}"""
SLOW_NETWORK = {"offline": False, "latency": 40, "downloadThroughput": 250_000, "uploadThroughput": 250_000}
STEPS = 60
WINDOW_OPENING_MS = 1_000


class Visit:
    def __init__(self, page: Page, slow: bool) -> None:
        self.page = page
        self.devtools = page.context.new_cdp_session(page)
        self.devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        if slow:
            self.devtools.send("Network.enable")
            self.devtools.send("Network.emulateNetworkConditions", SLOW_NETWORK)
            self.devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})

    def shown_at(self, index: int) -> float:
        self.page.wait_for_function("(index) => probe.shown[index]", arg=index, polling=100)
        return float(self.page.evaluate("(index) => probe.shown[index]", index))

    def requests(self) -> list[dict[str, Any]]:
        return list(self.page.evaluate("performance.getEntriesByType('resource').map((r) => r.toJSON())"))

    def main_thread_ms(self) -> float:
        """Processor time, which other programs on the machine hardly change."""
        metrics = self.devtools.send("Performance.getMetrics")["metrics"]
        return float(next(m["value"] for m in metrics if m["name"] == "TaskDuration")) * 1000

    def longest_freeze(self) -> float:
        """Browsers report only tasks of over 50 ms, so this is 0 without one."""
        return float(self.page.evaluate("Math.max(0, ...probe.freezes)"))

    def frames_during(self, *gestures: Callable[[], None]) -> list[float]:
        """The time from each frame to the next."""
        self.page.evaluate(COUNT_FRAMES)
        for gesture in gestures:
            gesture()
        times = self.page.evaluate("() => { const { frames } = probe; probe.frames = []; return frames; }")
        return [times[n] - times[n - 1] for n in range(1, len(times))]

    def circle(self, radius: float, points: int) -> list[tuple[float, float]]:
        box = self.page.locator(".viewer").bounding_box()
        assert box
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        angles = [math.tau * n / points for n in range(points)]
        return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]

    def outline(self) -> None:
        for point in self.circle(120, 8):
            self.page.mouse.click(*point)
        self.page.keyboard.press("Enter")

    def drag_vertex(self) -> None:
        self._drag([*self.circle(120, STEPS)[:6], *self.circle(170, STEPS)[:6] * 9], "left")

    def pan(self) -> None:
        self._drag(self.circle(80, STEPS), "middle")

    def zoom(self) -> None:
        self.page.mouse.move(*self.circle(40, 1)[0])
        for notch in ([-60] * (STEPS // 4) + [60] * (STEPS // 4)) * 2:
            self.page.mouse.wheel(0, notch)

    def _drag(self, path: list[tuple[float, float]], button: Any) -> None:
        self.page.mouse.move(*path[0])
        self.page.mouse.down(button=button)
        for point in path[1:]:
            self.page.mouse.move(*point)
        self.page.mouse.up(button=button)

    def submit(self) -> float:
        """The time from the key press to the next task."""
        index = self.page.evaluate("probe.shown.length")
        self.page.keyboard.press("Control+Enter")
        return self.shown_at(index) - float(self.page.evaluate("probe.submitted"))


@contextmanager
def visiting(browser: Browser, origin: str, scene: Scene, *, slow: bool = False) -> Iterator[Visit]:
    """Open the scene with an empty cache, and wait until its first task is shown."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(60_000)
        context.add_cookies([{"name": scene.cookie[0], "value": scene.cookie[1], "url": origin}])
        context.add_init_script(PROBE)
        visit = Visit(context.new_page(), slow)
        # A new window is still loading Chromium's own interface, which is no part of the page.
        visit.page.wait_for_timeout(WINDOW_OPENING_MS)
        visit.page.goto(origin + scene.path, wait_until="commit")
        visit.shown_at(0)
        yield visit
