"""What a singer does, in Chromium, with real analyses."""

import io
import re
import zipfile
from datetime import UTC, datetime

import pytest

from squillo.analysis import Analysis
from squillo.library.singers import list_singers
from squillo.library.store import Library, new_id
from squillo.library.tables import recordings
from squillo.library.takes import delete_take, get_take, row_of, search_takes

expect = pytest.importorskip("playwright.sync_api").expect

AUDIO = "#timeline audio"


@pytest.fixture(scope="module")
def studio(tmp_path_factory, serving):
    with Library(tmp_path_factory.mktemp("library")) as library, serving(library, 1) as address:
        yield library, address


@pytest.fixture
def library(studio):
    library, _ = studio
    for take in search_takes(library).recordings:
        delete_take(library, take.id)
    return library


@pytest.fixture
def home(studio, library):
    return studio[1]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def only_take(library):
    [take] = search_takes(library).recordings
    return take


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def test_record_read_the_lesson_play_loop_and_delete(visit, home, library, wait_for):
    page = visit(home)
    button(page, "Check my level").click()
    expect(page.get_by_text("Good level")).to_be_visible()
    button(page, "Record").click()
    expect(page.locator("#recorder-title")).to_have_text(re.compile(r"0:(0[6-9]|[1-5]\d)"))
    button(page, "Stop").click()
    expect(page.locator("#headline")).to_contain_text("from A3 to G4")
    expect(page.locator(".finding").first).to_be_visible()

    take = only_take(library)
    granted = (
        take.capture.auto_gain_control,
        take.capture.noise_suppression,
        take.capture.echo_cancellation,
    )
    assert (take.origin, granted) == ("microphone", (False, False, False))
    assert take.digest.duration_s > 5.5  # though a browser's WebM doesn't say how long it is
    assert not any("cut" in notice for notice in Analysis.load(library.analysis(take)).notices)

    moment, audio = page.locator(".finding [data-from]").first, page.locator(AUDIO)
    moment.click()
    expect(moment).to_have_attribute("aria-pressed", "false")
    assert audio.evaluate("a => a.currentTime") >= float(moment.get_attribute("data-to"))

    button(page, "Loop").click()
    audio.evaluate("a => a.addEventListener('seeked', () => (a.dataset.rounds += 'o'))")
    button(page, "Play").click()
    expect(audio).to_have_attribute("data-rounds", re.compile("oo"))
    expect(button(page, "Pause")).to_be_visible()

    button(page, "Delete").click()
    button(page, "Keep it").click()
    assert library.original(take).exists()
    button(page, "Delete").click()
    button(page, "Delete for good").click()
    expect(page.get_by_text("No takes yet")).to_be_visible()
    assert list(library.folder.glob("*/*")) == []


def test_a_recording_that_cannot_be_sent_is_kept_and_a_cut_one_is_analysed(visit, home, library):
    page = visit(home)
    page.route("**/api/recordings", lambda route: route.abort(), times=1)
    button(page, "Record").click()
    expect(page.locator("#recorder-title")).to_have_text(re.compile(r"0:(0[3-9]|[1-5]\d)"))
    button(page, "Stop").click()
    expect(page.get_by_text("This take isn't saved yet")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Save to this device").click()
    recorded = download.value.path().read_bytes()
    button(page, "Add to the library").click()
    expect(page.locator("#headline")).to_contain_text("from A3")
    assert library.original(only_take(library)).read_bytes() == recorded

    page.goto(home)
    page.set_input_files("#files", file("cut.webm", recorded[: 3 * len(recorded) // 4]))
    expect(page.locator("#lesson .notice").first).to_contain_text("cut short")
    expect(page.locator("#headline")).to_contain_text("A3")


def test_a_recording_outlives_its_tab_and_only_that(visit, home, library):
    first = visit(home)
    button(first, "Record").click()
    second = first.context.new_page()
    second.goto(home)
    expect(first.locator("#recorder-title")).to_have_text(re.compile(r"0:(0[4-9]|[1-5]\d)"))
    second.reload()
    expect(second.get_by_text("No takes yet")).to_be_visible()
    expect(second.locator("#recorder-title")).to_have_text("Sing something")
    first.close()
    while second.evaluate("navigator.locks.query().then(locks => locks.held.length)"):
        second.wait_for_timeout(20)
    second.reload()
    expect(second.get_by_text("was interrupted")).to_be_visible()
    button(second, "Add to the library").click()
    expect(second.locator("#headline")).to_contain_text("from A3")
    assert only_take(library).digest.duration_s > 2
    assert second.evaluate("caches.keys()") == []


def test_a_refused_microphone_is_explained(visit, home):
    page = visit(home, permissions=[])
    button(page, "Record").click()
    expect(page.get_by_text("isn't allowed to use the microphone")).to_be_visible()
    page.evaluate("delete Navigator.prototype.mediaDevices")  # as on a page that isn't secure
    button(page, "Record").click()
    expect(page.get_by_text("only to localhost or over HTTPS")).to_be_visible()


def test_the_example_by_keyboard_alone(visit, home, library):
    page = visit(home)

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {target}")

    tab_to(button(page, "Try the example take"))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Synthetic voice")).to_be_visible()
    expect(page.locator("#headline")).to_contain_text(
        re.compile(r"^1\d seconds of singing, from G3")
    )
    whole = page.locator("#headline").inner_text()
    tab_to(page.get_by_role("application"))
    page.keyboard.press("p")
    tab_to(button(page, "Lesson on this passage"))
    page.keyboard.press("Enter")
    expect(page.locator("#headline")).to_contain_text(
        re.compile(r"^\d seconds of singing, from G3 to E4")
    )
    expect(button(page, "Back to the whole take")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#headline")).to_have_text(whole)


def test_dropped_files_each_get_a_lesson_or_a_reason(visit, home, sung, wav, save_media, tmp_path):
    as_safari_records = {"movflags": "frag_keyframe+empty_moov", "frag_duration": "1000000"}
    mp4 = save_media(tmp_path / "a.mp4", sung.samples, sung.sample_rate, options=as_safari_records)
    page = visit(home)
    files = {
        "<b>safari.webm": mp4.read_bytes(),
        "empty.wav": b"",
        "header.wav": wav[:44],
        "words.wav": b"la la la",
    }
    dropped = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, bytes] of files) {
                transfer.items.add(new File([Uint8Array.from(JSON.parse(bytes))], name));
            }
            return transfer;
        }""",
        [[name, str(list(content))] for name, content in files.items()],
    )
    page.dispatch_event("#dropzone", "drop", {"dataTransfer": dropped})
    expect(page.locator("#uploads .problem")).to_have_text(
        [re.compile(f"^{name} ") for name in list(files)[1:]]
    )
    expect(page.locator("#takes li")).to_have_text([re.compile("^<b>safari.*0:06A3–G4$")])


def test_keeping_a_library(visit, home, library, shelve):
    shelve(library, "Scales.wav")
    page = visit(home, timezone_id="Europe/Rome")
    button(page, "Add a singer").click()
    page.get_by_label("Name", exact=True).fill("Alto <i>")
    page.get_by_role("combobox", name="Style").select_option("choral")
    page.get_by_label("Lowest note").select_option(label="G3")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("both")
    page.get_by_label("Highest note").select_option(label="D5")
    button(page, "Save").click()
    expect(page.get_by_text("No takes yet")).to_be_visible()
    alto = list_singers(library)[1]
    assert (alto.name, alto.style, alto.low_midi, alto.high_midi) == ("Alto <i>", "choral", 55, 74)

    page.get_by_label("All singers").check()
    page.get_by_role("link", name="Scales").click()
    expect(page.get_by_role("heading", name="Your choice")).to_be_visible()
    page.get_by_label("Title").fill("Après un rêve")
    page.get_by_label("Sung on").fill("2024-07-01T20:30")
    page.get_by_label("Sung on").blur()
    page.get_by_role("combobox", name="Singer").select_option(label="Alto <i>")
    expect(page.get_by_role("heading", name="To work on")).to_be_visible()
    page.get_by_role("combobox", name="Style").select_option("pop")
    expect(page.get_by_role("heading", name="To work on")).to_be_hidden()
    take = only_take(library)
    assert (take.title, take.singer_id, take.style) == ("Après un rêve", alto.id, "pop")
    assert take.recorded_at == datetime(2024, 7, 1, 18, 30, tzinfo=UTC)

    for name, suffix in (("Report", "html"), ("Audio", "wav"), ("Analysis", "json")):
        button(page, "Download").click()
        with page.expect_download() as download:
            page.get_by_role("link", name=re.compile(f"^{name}")).click()
        assert download.value.suggested_filename == f"Après un rêve.{suffix}"
        assert download.value.failure() is None

    page.get_by_role("link", name="Library").click()
    page.get_by_role("searchbox").fill("nothing")
    expect(page.get_by_text("No take matches")).to_be_visible()
    page.get_by_role("searchbox").fill("reve")
    expect(page.locator("#takes li")).to_contain_text(["1 Jul 2024, 20:30"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Back up the library").click()
    backup = download.value.path().read_bytes()
    assert zipfile.ZipFile(io.BytesIO(backup)).testzip() is None
    delete_take(library, take.id)
    page.set_input_files("#backup", file("backup.zip", backup))
    expect(page.get_by_text("Restored 1 take.")).to_be_visible()
    assert only_take(library) == take


def test_a_failed_take_says_why_and_can_be_analysed_again(visit, home, library, shelve, wav):
    take = shelve(library)
    library.original(take).write_bytes(b"rotten")
    page = visit(f"{home}takes/{take.id}")
    expect(page.get_by_text("The audio could not be played.")).to_be_visible()
    button(page, "Analyse again").click()
    expect(page.locator("#waiting")).to_contain_text("take.wav is not a recording")
    library.original(take).write_bytes(wav)
    button(page, "Analyse again").click()
    expect(page.locator("#headline")).to_contain_text("from A3")


def test_a_long_list_comes_a_page_at_a_time(visit, home, library, shelve):
    take = shelve(library)
    rows = [row_of(get_take(library, take.id)) | {"id": new_id()} for _ in range(59)]
    with library.writing() as connection:
        connection.execute(recordings.insert(), rows)
    page = visit(home)
    expect(page.locator("#takes li")).to_have_count(50)
    button(page, "Show more").click()
    expect(page.locator("#takes a").nth(50)).to_be_focused()
    expect(page.locator("#takes li")).to_have_count(60)
    expect(button(page, "Show more")).to_be_hidden()


def test_pages_fit_a_phone_and_keep_the_chosen_theme(visit, home, library, shelve):
    shelve(library, f"{'Supercalifragilistic' * 9}.wav")
    page = visit(home, viewport={"width": 320, "height": 640}, color_scheme="dark")

    def lightness():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0])

    assert lightness() < 50
    button(page, "Switch between light and dark").click()
    expect(page.locator("#takes li")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.locator("#takes a").click()
    expect(page.locator(".finding").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert lightness() > 200
