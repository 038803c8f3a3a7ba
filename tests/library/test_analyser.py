import errno
import multiprocessing
import time
from contextlib import closing

import pytest

from squillo.library import analyser as analyser_module
from squillo.library import analyses
from squillo.library.analyser import Analyser
from squillo.library.analyses import load_analysis
from squillo.library.errors import LibraryError, NotReadyError
from squillo.library.takes import get_take


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def settled(library, take):
    wait_for(lambda: get_take(library, take.id).status != "waiting")
    return get_take(library, take.id)


def note_names(library, take):
    return [note.name for note in load_analysis(library, settled(library, take)).notes]


def test_the_microphone_goes_first_and_a_bad_file_harms_no_other(library, add):
    bad, good = add("bad.wav", analysed=False), add("good.wav", analysed=False)
    sung = add("recording.wav", analysed=False, origin="microphone")
    library.original(bad).write_bytes(b"rotten")
    with closing(Analyser(library, workers=1)):
        assert note_names(library, good) == note_names(library, sung) == ["A3", "E4"]
    assert library.analysis(sung).stat().st_mtime_ns < library.analysis(good).stat().st_mtime_ns
    assert load_analysis(library, get_take(library, good.id)).source.name == "good.wav"
    with pytest.raises(LibraryError, match=r"^bad\.wav is not a recording"):
        load_analysis(library, get_take(library, bad.id))


def test_a_crash_fails_one_take_and_deleting_stops_one(library, add):
    crashing, deleted, last = (add(f"{name}.wav", analysed=False) for name in ("a", "b", "c"))
    others = set(multiprocessing.active_children())
    with closing(Analyser(library, workers=1)) as analyser:
        # A new process takes far longer to start than we take to look.
        wait_for(lambda: analyser.live(crashing).status == "running")
        assert analyser.live(deleted).status == "waiting"
        [worker] = set(multiprocessing.active_children()) - others
        worker.kill()
        wait_for(lambda: analyser.live(deleted).status == "running")
        analyser.delete(deleted.id)
        assert note_names(library, last) == ["A3", "E4"]
    assert "a.wav stopped unexpectedly" in get_take(library, crashing.id).problem
    assert list(library.folder.glob(f"*/{deleted.id}*")) == []
    assert set(multiprocessing.active_children()) == others


def test_closing_leaves_a_running_take_waiting(library, add):
    take = add(analysed=False)
    with closing(Analyser(library, workers=1)) as analyser:
        wait_for(lambda: analyser.live(take).status == "running")
    assert get_take(library, take.id).status == "waiting"


def test_a_full_disk_holds_an_analysis_up_until_there_is_room(library, add, monkeypatch):
    def no_room(*_paths):
        raise OSError(errno.ENOSPC, "No space left on device")

    take, keep = add(analysed=False), analyses.keep
    monkeypatch.setattr(analyser_module, "RETRY_S", 0.05)
    monkeypatch.setattr(analyses, "keep", no_room)
    with closing(Analyser(library, workers=1)) as analyser:
        wait_for(lambda: analyser.live(take).problem)
        assert analyser.live(take).problem.startswith("The disk is full")
        monkeypatch.setattr(analyses, "keep", keep)
        assert note_names(library, take) == ["A3", "E4"]


@pytest.mark.parametrize("content", [None, b'{"duration_s": 1'])
def test_a_lost_or_damaged_analysis_is_queued_again(library, add, content):
    take = add()
    library.analysis(take).unlink()
    if content:
        library.analysis(take).write_bytes(content)
    with pytest.raises(NotReadyError):
        load_analysis(library, take)
    assert get_take(library, take.id).status == "waiting"
