import json
import re
import shutil
from base64 import b64decode

import numpy as np
import pytest

from squillo.analysis import Note, Pitch, Source, Spectrum
from squillo.audio import Recording
from squillo.coaching import coach
from squillo.coaching.report import figures, render_report
from squillo.units import midi_to_hz

RATE = 16_000
HOSTILE = '</title></script><img src=x onerror="window.hit=1"><!-- {{ 7*7 }} & é.wav'


@pytest.fixture(scope="module")
def sung(faulty):
    """Give a breathy take with a flip, and its sound: a second for each note, from 1 s on."""
    analysis = faulty("breathy", "break")
    time_s = np.arange(round(analysis.duration_s * 100)) / 100
    midi = np.repeat([np.nan, *(note.midi for note in analysis.notes), np.nan], 100)
    hz = midi_to_hz(midi + 0.6 * np.sin(2 * np.pi * 5 * time_s))
    samples = 0.3 * np.sin(2 * np.pi * np.cumsum(np.repeat(np.nan_to_num(hz), 160)) / RATE)
    samples *= np.repeat(np.isfinite(hz), 160)
    first = analysis.notes[0].replace(withheld={"resonance": HOSTILE})
    analysis = analysis.replace(
        source=Source(name=HOSTILE, sha256="f00d" * 16),
        made_by={"model": "/home/anna/model"},
        notices=[HOSTILE],
        notes=[first, *analysis.notes[1:]],
        pitch=Pitch.from_arrays(hz),
        spectrum=Spectrum(step_hz=100, level_db=[-0.5 * i for i in range(80)]),
    )
    return analysis, samples.astype(np.float32)


@pytest.fixture(scope="module")
def html(sung):
    analysis, samples = sung
    return render_report(analysis, coach(analysis, "classical"), samples, sample_rate=RATE)


def embedded_audio(html, tmp_path):
    path = tmp_path / "audio.m4a"
    path.write_bytes(b64decode(re.search(r'"data:audio/mp4;base64,([^#]+)#', html)[1]))
    return np.concatenate(list(Recording(path).blocks(RATE)))


def embedded_analysis(html):
    return json.loads(re.search(r'id="data">(.*?)</script>', html)[1])["analysis"]


def test_the_embedded_audio_keeps_the_takes_time(html, tmp_path):
    loud = np.flatnonzero(np.abs(embedded_audio(html, tmp_path)) > 0.1) / RATE
    assert (loud[0], loud[-1]) == pytest.approx((1, 13), abs=0.005)


def test_the_page_carries_neither_the_hash_nor_a_folder(html):
    assert "f00d" * 16 not in html
    assert "/home/anna" not in html


def test_a_report_on_a_passage_holds_nothing_from_outside_it(sung, tmp_path):
    analysis, samples = sung
    html = render_report(analysis, coach(analysis, None, 5, 9), samples, sample_rate=RATE)
    audio = embedded_audio(html, tmp_path)
    loud = np.flatnonzero(np.abs(audio) > 0.1) / RATE
    assert (loud[0], loud[-1]) == pytest.approx((5, 9), abs=0.005)
    assert np.abs(audio[: round(4.9 * RATE)]).max() < 1e-4
    assert len(audio) < 9.1 * RATE
    drawn = embedded_analysis(html)
    assert [note["start_s"] for note in drawn["notes"]] == [5, 6, 7, 8]
    assert not any(drawn["pitch"]["hz"][:500])


def test_four_minutes_of_dense_singing_stay_under_10_mb(take):
    analysis = take([55 + i % 12 for i in range(238)])
    rng = np.random.default_rng(0)
    quick = [
        note.replace(start_s=note.start_s + part / 4, end_s=note.start_s + (part + 1) / 4)
        for note in analysis.notes
        for part in range(4)
    ]
    analysis = analysis.replace(notes=quick, pitch=Pitch.from_arrays(rng.uniform(190, 400, 24_000)))
    noise = rng.uniform(-0.5, 0.5, 240 * RATE).astype(np.float32)
    html = render_report(analysis, coach(analysis), noise, sample_rate=RATE)
    assert len(html.encode()) < 10_000_000


def test_silence_gets_a_page_that_says_so(take):
    analysis = take((), pitch=Pitch(hz=[None] * 200))
    html = render_report(analysis, coach(analysis), np.zeros(2 * RATE), sample_rate=RATE)
    assert "No singing was heard." in html
    assert "<figure" not in html


def test_the_close_up_is_in_cents_from_the_notes_centre_with_gaps_kept():
    hz = midi_to_hz([50, 60, 60.5, np.nan, 59, 72])
    drawn = figures.close_up(Note(start_s=0.01, end_s=0.06, midi=60), "C4", hz, 0.01)
    assert (drawn.line, drawn.frames) == ("M0 0l1 -50M3 100l1 -300", 4)


def test_the_spectrum_hangs_from_its_peak():
    plot = figures.plot_spectrum(Spectrum(step_hz=1000, level_db=[None, -10, -30, -22, -90]))
    assert plot.line == "M1000 0l1000 200l1000 -80l1000 480"
    assert figures.plot_spectrum(Spectrum(step_hz=1000, level_db=[None, None])) is None


@pytest.fixture(scope="module")
def visit(require, html, tmp_path_factory):
    """Give a function that opens the report, offline, and fails on any error or request."""
    require("playwright", "chromium")
    from playwright.sync_api import sync_playwright

    path = tmp_path_factory.mktemp("report") / "report.html"
    problems = []

    def open_page(html=html, **options):
        path.write_text(html, encoding="utf-8")
        page = browser.new_context(offline=True, **options).new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda message: message.type == "error" and problems.append(message))
        page.on("request", lambda sent: sent.url.startswith("http") and problems.append(sent))
        page.goto(path.as_uri())
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield open_page
        browser.close()
    assert problems == []


def test_a_finding_plays_its_moment_and_stops(visit):
    page = visit()
    moment = page.get_by_role("button", name="E4 to F#4 at 0:07")
    moment.click()
    page.wait_for_selector("[data-from][aria-pressed=true]")
    page.wait_for_selector("[data-from][aria-pressed=true]", state="detached")
    audio = page.locator("#timeline audio")
    played = audio.evaluate("audio => [audio.played.start(0), audio.played.end(0)]")
    assert 6 <= played[0] <= 6.3
    assert 7.7 <= played[1] < 8.8
    assert page.inner_text("#close-up h3") == "Vibrato on F#4 at 0:07"


def test_the_player_of_a_passage_starts_at_the_passage(visit, sung):
    analysis, samples = sung
    page = visit(render_report(analysis, coach(analysis, None, 5, 9), samples, sample_rate=RATE))
    page.wait_for_selector("#timeline canvas")
    assert page.locator("#timeline audio").evaluate("audio => audio.currentTime") == 5


def test_an_exercise_plays_through_its_notes_until_it_is_stopped(visit):
    page = visit()
    exercise = page.locator(".exercise").first
    button = exercise.get_by_role("button", name="Play the notes")
    button.click()
    exercise.locator(".step.lit").wait_for(state="attached")
    button.click()
    exercise.locator(".step.lit").wait_for(state="detached")
    assert button.get_attribute("aria-pressed") == "false"


def test_users_text_stays_text_and_a_phone_needs_no_sideways_scroll(visit):
    page = visit(viewport={"width": 340, "height": 700})
    page.wait_for_selector("#timeline canvas")
    assert page.inner_text("h1") == HOSTILE
    assert page.title().startswith(HOSTILE)
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_the_page_reads_without_javascript(visit, sung):
    page = visit(java_script_enabled=False)
    text = page.inner_text("main")
    for finding in coach(sung[0], "classical").work_on:
        for words in (finding.evidence, finding.moments[0].label, finding.exercise.do):
            assert words in text
    for selector in ("audio[controls]", "#close-up .curve", "#spectrum .band"):
        assert page.is_visible(selector)
    assert "Play the notes" not in text


def test_print_keeps_the_lesson_and_the_roll_and_drops_the_controls(visit):
    page = visit(color_scheme="dark")
    page.wait_for_selector("#timeline canvas")
    page.emulate_media(media="print")
    assert page.is_visible("#timeline canvas")
    assert "Play the notes" not in page.inner_text("main")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
