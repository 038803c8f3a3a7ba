"""The timeline in Chromium, on a take whose analysis is known by construction."""

import re

import numpy as np
import pytest

from squillo.analysis import Tuning
from squillo.audio import encode
from squillo.library.store import Library
from squillo.units import midi_to_hz

expect = pytest.importorskip("playwright.sync_api").expect

# At this height the roll is 260 pixels tall and the spectrogram 128.
SNUG = {"width": 1280, "height": 880}
# A second timeline on the page, as the report makes it, whose state the tests can read.
MOUNT = """async ([id, inBrowser]) => {
    const { Timeline } = await import("squillo/timeline.js");
    const path = `/api/recordings/${id}`;
    const windows = async (start_s, step_s, count) => {
        const query = new URLSearchParams({ start_s, step_s, count });
        window.asked.push([start_s, start_s + step_s * count]);
        return new Float32Array(await (await fetch(`${path}/windows?${query}`)).arrayBuffer());
    };
    window.asked = [];
    const container = document.createElement("div");
    document.querySelector("main").replaceChildren(container);
    window.timeline = new Timeline(container, {
        analysis: await (await fetch(`${path}/analysis`)).json(),
        audioUrl: `${path}/audio`,
        tracks: [{ label: "Melody tone", url: `${path}/audio?track=melody` }],
        marks: [{ start_s: 3.5, end_s: 4, label: "Here" }],
        windows: inBrowser ? undefined : windows,
    });
}"""
# The brightest frequency in the spectrogram at a time, read off the canvas; 0 where it is dark.
BRIGHTEST_HZ = """time_s => {
    const { canvas } = timeline.plot, height = 128;
    const x = Math.round(timeline.view.x(time_s));
    const top = canvas.height - height + 1;
    const { data } = canvas.getContext("2d").getImageData(x, top, 1, height - 1);
    const greens = [...data].filter((_, i) => i % 4 === 1), most = Math.max(...greens);
    return most < 100 ? 0 : 5016 * (1 - (greens.indexOf(most) + 1.5) / height);
}"""


@pytest.fixture(scope="module")
def studio(tmp_path_factory, serving):
    with Library(tmp_path_factory.mktemp("library")) as library, serving(library, 0) as address:
        yield library, address


@pytest.fixture
def show(visit, studio, shelve):
    def show(*, in_browser=False, page_options=None, **take):
        library, address = studio
        page = visit(f"{address}docs", **page_options or {"viewport": SNUG})
        page.evaluate(MOUNT, [shelve(library, **take).id, in_browser])
        return page

    return show


def point(page, time_s, y=150):
    box = page.get_by_role("application").bounding_box()
    return box["x"] + page.evaluate("t => timeline.view.x(t)", time_s), box["y"] + y


def state(page, expression):
    return page.evaluate(f"timeline.{expression}")


def selection(page):
    return pytest.approx(state(page, "selection && Object.values(timeline.selection)"), abs=0.04)


def test_the_mouse_picks_selects_zooms_and_scrolls(show):
    page = show()
    page.mouse.click(*point(page, 2))
    expect(page.locator(".timeline-measures")).to_contain_text(
        re.compile("C4.*breathy80% sure.*5.5 Hz")
    )
    page.mouse.click(*point(page, 3))
    assert state(page, "picked") is None
    page.get_by_text("Legend and keys").click()
    expect(page.locator(".timeline-legend")).to_contain_text("balancedbreathypressed")

    for drag, expected in (((2, 1), [1, 2]), ((2, 4), [1, 4])):  # the second takes hold of an edge
        page.mouse.move(*point(page, drag[0]))
        page.mouse.down()
        page.mouse.move(*point(page, drag[1]), steps=2)
        page.mouse.up()
        assert expected == selection(page)
    page.mouse.dblclick(*point(page, 5))
    assert selection(page) == [3.5, 5.5]

    x, _ = point(page, 5)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    expect(page.locator(".timeline-thumb")).not_to_have_css("transform", "matrix(1, 0, 0, 1, 0, 0)")
    assert state(page, "view.length_s") == pytest.approx(6 / np.exp(0.4))
    assert point(page, 5)[0] == pytest.approx(x, abs=1)


def test_the_keys_walk_through_the_notes_and_select(show):
    page = show()
    page.get_by_role("application").focus()
    for key, name in (
        ("ArrowDown", "A3"),
        ("ArrowDown", "C4"),
        ("ArrowDown", "E4"),
        ("ArrowUp", "C4"),
    ):
        page.keyboard.press(key)
        assert state(page, "note.name") == name
    page.keyboard.press("Shift+End")
    assert selection(page) == [1.5, 6]
    page.keyboard.press("Escape")
    page.keyboard.press("+")
    assert (state(page, "selection"), state(page, "view.start_s")) == (None, 3)
    page.keyboard.press("0")
    assert state(page, "view.length_s") == 6


def test_fingers_pinch_scroll_and_select_along_the_ruler(show):
    page = show(page_options={"has_touch": True, "viewport": {"width": 390, "height": 800}})
    screen = page.context.new_cdp_session(page)

    def swipe(*fingers, y=150):
        starts, ends = ([point(page, finger[i], y) for finger in fingers] for i in (0, 1))
        for kind, places in (("touchStart", starts), ("touchMove", ends), ("touchEnd", [])):
            points = [{"x": x, "y": y} for x, y in places]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    swipe((2, 1), (4, 5))
    assert (state(page, "view.start_s"), state(page, "view.end_s")) == pytest.approx(
        (1.5, 4.5), abs=0.05
    )
    swipe((4, 3))
    assert state(page, "view.start_s") == pytest.approx(2.5, abs=0.05)
    swipe((3, 4), y=12)
    assert selection(page) == [3, 4]
    page.touchscreen.tap(*point(page, 5))
    expect(page.locator(".timeline-measures")).to_contain_text("G4")


def test_a_mark_plays_its_span_and_another_track_goes_on_from_there(show, wait_for):
    page = show()
    page.get_by_label("Speed").select_option("0.75")
    page.mouse.click(*point(page, 3.75, y=38))
    wait_for(lambda: not state(page, "player.playing"))
    stopped_s = state(page, "player.time_s")
    assert 4 <= stopped_s < 5.5
    page.get_by_label("Listen to").select_option(label="Melody tone")
    wait_for(lambda: state(page, "player.audio.readyState") > 1)
    assert state(page, "player.audio.currentSrc").endswith("melody")
    assert state(page, "player.time_s") == pytest.approx(stopped_s, abs=0.001)
    assert state(page, "player.audio.playbackRate") == 0.75


def test_half_speed_keeps_the_pitch(show, wait_for):
    tone = 0.3 * np.sin(2 * np.pi * 440 * np.arange(6 * 16_000) / 16_000)
    page = show(content=encode([tone], 16_000, ".wav"))
    page.get_by_label("Speed").select_option("0.5")
    page.evaluate("""() => {
        const context = new AudioContext({ sampleRate: 48000 });
        const analyser = new AnalyserNode(context, { fftSize: 8192 });
        context.createMediaElementSource(timeline.player.audio).connect(analyser).connect(context.destination);
        window.heard = () => {
            const levels = new Float32Array(4096);
            analyser.getFloatFrequencyData(levels);
            const most = Math.max(...levels);
            return most > -40 && (levels.indexOf(most) * 48000) / 8192;
        };
    }""")
    page.get_by_role("button", name="Play").click()
    assert wait_for(lambda: page.evaluate("heard()")) == pytest.approx(440, abs=12)


@pytest.mark.parametrize("in_browser", [False, True], ids=["studio", "report"])
def test_the_spectrogram_and_the_playhead_put_an_onset_at_its_time(show, wait_for, in_browser):
    time_s = np.arange(6 * 44_100) / 44_100
    tone = 0.01 * np.sin(2 * np.pi * 3000 * time_s) * (time_s >= 2)
    page = show(name="tone.mp3", content=encode([tone], 44_100, ".mp3"), in_browser=in_browser)
    wait_for(lambda: page.evaluate(BRIGHTEST_HZ, 2.04))
    assert page.evaluate(BRIGHTEST_HZ, 2.04) == pytest.approx(3000, abs=50)
    assert page.evaluate(BRIGHTEST_HZ, 1.96) == 0
    state(page, "seek(2)")
    expect(page.locator(".timeline-clock")).to_contain_text("0:02.0")
    playhead = page.locator(".timeline-playhead").bounding_box()
    assert playhead["x"] + playhead["width"] / 2 == pytest.approx(point(page, 2)[0], abs=1)


def test_of_an_hour_only_what_is_on_screen_is_read(show, truth, wait_for):
    page = show(analysis=truth.replace(duration_s=3600))
    wait_for(lambda: page.evaluate("asked.length") > 3)
    assert max(start_s for start_s, _ in page.evaluate("asked")) < state(page, "view.end_s") < 60


def test_the_keys_and_the_line_agree_with_the_notes_at_another_tuning(show, truth):
    # At A4 = 415.3 Hz, the pitch that is A3 at 440 Hz is called A#3, so the key B3 lies just above.
    page = show(analysis=truth.replace(tuning=Tuning(a4_hz=float(midi_to_hz(68)))))
    written = page.evaluate("""() => {
        const written = {}, context = timeline.plot.canvas.getContext("2d");
        context.fillText = (text, x, y) => { if (x < timeline.view.left) written[text] = y; };
        timeline.plot.draw();
        return written;
    }""")
    row = (written["C4"] - written["D4"]) / 2
    low, high = state(page, "view.lowMidi"), state(page, "view.highMidi")
    assert row == pytest.approx(260 / (high - low))
    assert written["B3"] == pytest.approx(26 + 24 + (high - 58) * row, abs=0.1)
    assert state(page, "plot.midi[400]") == pytest.approx(64, abs=0.2)


def test_an_exercise_sounds_its_notes_its_slide_and_its_repeat(visit, studio):
    notes = [
        {"start_s": 0, "end_s": 0.5, "midi": 57},
        {"start_s": 0.5, "end_s": 1.5, "midi": 69, "glide": True},
    ]
    samples = visit(f"{studio[1]}docs").evaluate(
        """async notes => {
            const { schedulePattern } = await import("squillo/pattern.js");
            const context = new OfflineAudioContext(1, 26000, 8000);
            schedulePattern(context, notes, [0, 2], 0);
            return (await context.startRendering()).getChannelData(0).join();
        }""",
        notes,
    )
    samples = np.array(samples.split(","), float)

    def heard_hz(time_s):
        window = samples[round(8000 * time_s) - 200 :][:400] * np.hanning(400)
        return np.abs(np.fft.rfft(window, 8000)).argmax()

    assert [heard_hz(t) for t in (0.25, 1, 2.95)] == pytest.approx(midi_to_hz([57, 63, 59]), abs=2)
    assert np.abs(samples[round(8000 * 1.7) : round(8000 * 2.6)]).max() < 1e-3
