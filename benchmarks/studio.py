"""The studio's speed, through the real command and Chromium: python benchmarks/studio.py [PART...].

  lesson    from pressing Stop on a 30 s take to its lesson on the screen
  timeline  frames a second while ten minutes and an hour are scrolled and zoomed
  pages     answers with 5,000 takes in the library and at least 20 uploads waiting

All audio is synthesised from seeds. It needs Playwright, and chromium on the PATH.
"""

import io
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from pathlib import Path

import httpx2
import numpy as np
from playwright.sync_api import Page, sync_playwright

from squillo.audio import encode
from squillo.library.intake import add_take
from squillo.library.records import SingerDetails
from squillo.library.singers import add_singer
from squillo.library.store import Library, new_id
from squillo.library.tables import recordings
from squillo.library.takes import get_take, row_of
from squillo.synthesis import random_take

RATE = 16_000
PATIENCE_S = 900
LESSON_RUNS = 5
FRAMES = 600
TAKES, WAITING, REQUESTS = 5000, 20, 30

# Notes when Stop is pressed, and when the frame after a lesson or a list arrives has been drawn.
STOPWATCH = """
addEventListener("click", () => sessionStorage.setItem("clicked", Date.now()), true);
new MutationObserver((_, observer) => {
  if (!document.querySelector("#lesson .group, #takes li")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.shown = Date.now())));
}).observe(document, { childList: true, subtree: true });
"""
# Turns the wheel over the plot once a frame, and gives the time that each frame took.
WHEEL = """async ([frames, zooming]) => {
  const stage = document.querySelector(".timeline-stage"), box = stage.getBoundingClientRect();
  const at = { clientX: box.x + box.width / 2, clientY: box.y + 100, cancelable: true };
  const thumb = document.querySelector(".timeline-thumb"), times = [], views = [];
  for (let frame = 0; frame <= frames; frame++) {
    const turn = zooming ? { ctrlKey: true, deltaY: frame % 200 < 100 ? 8 : -8 } : { deltaX: 30 };
    stage.dispatchEvent(new WheelEvent("wheel", { ...at, ...turn }));
    times.push(await new Promise(requestAnimationFrame));
    views.push(thumb.style.cssText);
  }
  const moves = views.filter((view, i) => view !== views[i - 1]).length;
  if (moves < 0.8 * frames) throw new Error(`The view moved in only ${moves} frames.`);
  return times.slice(1).map((time, i) => time - times[i]);
}"""


@cache
def song() -> np.ndarray:
    """Give ten minutes of singing."""
    takes = (random_take(seed).samples for seed in itertools.count())
    samples = np.empty(0, np.float32)
    while len(samples) < 600 * RATE:
        samples = np.concatenate([samples, next(takes)])
    return samples[: 600 * RATE]


@contextmanager
def studio(folder: Path) -> Iterator[httpx2.Client]:
    """Run the command on a library."""
    call = ["-m", "squillo", "studio", "--library", folder, "--port", "0", "--no-browser"]
    with subprocess.Popen([sys.executable, *call], stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            with httpx2.Client(base_url=address, timeout=PATIENCE_S, trust_env=False) as client:
                yield client
        finally:
            process.terminate()


def upload(client: httpx2.Client, content: bytes) -> str:
    """Add a take and give its id."""
    answer = client.post("/api/recordings", files={"file": ("take.flac", content)})
    return answer.raise_for_status().json()["id"]


def wait_for_analysis(client: httpx2.Client, take_id: str) -> None:
    """Return once a take is analysed."""
    while client.get(f"/api/recordings/{take_id}/lesson").raise_for_status().status_code == 202:
        time.sleep(0.2)


def open_ms(page: Page, address: str) -> float:
    """Open a page, and give the time until its lesson or its list is drawn."""
    page.goto(address)
    return until_shown(page) - page.evaluate("performance.timeOrigin")


def until_shown(page: Page) -> float:
    """Give the clock's reading, in milliseconds, when the stopwatch saw the page drawn."""
    for _ in range(10 * PATIENCE_S):
        if shown := page.evaluate("window.shown"):
            return shown
        page.wait_for_timeout(100)
    sys.exit(f"Nothing was drawn. The page says: {page.inner_text('main')}")


def report(name: str, times_ms: list[float]) -> None:
    """Print the median and the worst of some times."""
    median, worst = np.median(times_ms), max(times_ms)
    print(f"  {name}: median {median:.0f} ms, worst {worst:.0f} ms of {len(times_ms)}")


def lesson(page: Page, folder: Path) -> None:
    """Record 30 s from the microphone, stop, and wait for the lesson."""
    times_ms = []
    with studio(folder) as client:
        for _ in range(LESSON_RUNS):
            page.goto(str(client.base_url))
            page.click("#record")
            page.wait_for_timeout(30_000)
            page.click("#record")
            page.wait_for_url("**/takes/*")
            times_ms.append(until_shown(page) - page.evaluate("Number(sessionStorage.clicked)"))
    report("Stop to lesson", times_ms)


def timeline(page: Page, folder: Path) -> None:
    """Scroll at the opening zoom, then zoom back and forth between a second or so and the whole."""
    with studio(folder) as client:
        for minutes in (10, 60):
            take_id = upload(client, encode([song()] * (minutes // 10), RATE, ".flac"))
            wait_for_analysis(client, take_id)
            opened_ms = open_ms(page, f"{client.base_url}takes/{take_id}")
            while not page.evaluate("document.querySelector('audio').readyState"):
                page.wait_for_timeout(50)
            playable_ms = page.evaluate("performance.now()")
            print(f"  {minutes} min: drawn in {opened_ms:.0f} ms, playable in {playable_ms:.0f} ms")
            for name, zooming in (("scrolling", False), ("zooming", True)):
                frames_ms = np.array(page.evaluate(WHEEL, [FRAMES, zooming]))
                print(
                    f"    {name}: {1000 / frames_ms.mean():.1f} frames a second, "
                    f"{(frames_ms > 25).sum()} of {FRAMES} late, worst {frames_ms.max():.0f} ms"
                )


def fill(folder: Path, first_id: str) -> None:
    """Copy an analysed take's row until the library is full, over 25 singers and five years."""
    with Library(folder) as library:
        first = get_take(library, first_id)
        singers = [add_singer(library, SingerDetails(name=f"Singer {n}")).id for n in range(24)]
        changes = (
            {
                "id": new_id(),
                "title": f"Study number {n}",
                "singer_id": [first.singer_id, *singers][n % 25],
                "recorded_at": first.recorded_at - timedelta(hours=9 * n),
            }
            for n in range(1, TAKES)
        )
        with library.writing() as connection:
            rows = [row_of(first.model_copy(update=change)) for change in changes]
            connection.execute(recordings.insert(), rows)
        long = encode([song()], RATE, ".flac")
        for _ in range(3 * WAITING):
            add_take(library, io.BytesIO(long), "rehearsal.flac")


def pages(page: Page, folder: Path) -> None:
    """Time the server's answers, and whole pages in the browser, while the pool is busy."""
    with studio(folder) as client:
        take_id = upload(client, encode([song()[: 30 * RATE]], RATE, ".flac"))
        wait_for_analysis(client, take_id)
    fill(folder, take_id)
    take = f"/api/recordings/{take_id}"
    paths = [
        *("/", f"/takes/{take_id}", "/api/recordings", "/api/recordings?offset=4950"),
        *("/api/recordings?search=number+49", f"{take}/analysis", f"{take}/lesson.html"),
    ]
    with studio(folder) as client:
        client.get("/api/singers")  # The server has started.
        for path in paths:
            answers = [client.get(path).raise_for_status() for _ in range(REQUESTS)]
            report(path.replace(take_id, "ID"), [1000 * a.elapsed.total_seconds() for a in answers])
        for name, path in (("library", ""), ("take", f"takes/{take_id}")):
            times_ms = [open_ms(page, f"{client.base_url}{path}") for _ in range(6)]
            report(f"the {name}'s page drawn in Chromium", times_ms)
        listed = client.get("/api/recordings?search=rehearsal&limit=500").json()["recordings"]
        waiting = sum(each["status"] == "waiting" for each in listed)
    print(f"  uploads still waiting at the end: {waiting}")
    if waiting < WAITING:
        sys.exit("The queue ran low, so these figures are too kind.")


def main() -> None:
    """Run the parts that are named, or all."""
    parts = {part.__name__: part for part in (lesson, timeline, pages)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no part {unknown.pop()}.\n\n{__doc__}")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        microphone = Path(scratch, "microphone.wav")
        microphone.write_bytes(encode([song()[: 40 * RATE]], RATE, ".wav"))
        flags = [
            "--use-fake-device-for-media-stream",
            f"--use-file-for-fake-audio-capture={microphone}",
        ]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(permissions=["microphone"], viewport={"width": 1440, "height": 900})
        page.set_default_timeout(1000 * PATIENCE_S)
        page.add_init_script(STOPWATCH)
        for name in sys.argv[1:] or parts:
            print(
                f"{name} ({os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f})",
                flush=True,
            )
            parts[name](page, Path(scratch, name))
        browser.close()


if __name__ == "__main__":
    main()
