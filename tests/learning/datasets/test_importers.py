import numpy as np
import pytest

from squillo.errors import DatasetError
from squillo.learning.datasets import mir1k, ngyy, pjs, ssvd, vocalset
from squillo.learning.datasets.plain import AudioFiles
from squillo.learning.listener import columns
from squillo.learning.listener.labels import label_frames
from squillo.synthesis import Rest, Tone, sing
from squillo.units import SAMPLE_RATE

VOICE = sing([Rest(0.3), Tone(57, 0.4), Rest(0.3)]).samples


@pytest.fixture
def put(tmp_path, save_media):
    def put(name, content=VOICE):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_bytes(content.replace("\n", "\r\n").encode())
        else:
            save_media(path, content, SAMPLE_RATE)

    return put


def test_mir1k_reads_the_right_channel_on_time_and_never_a_barred_singer(tmp_path, put):
    root = "music-source-separation/dataset/mir-1k"
    for name in ("amy_1_01", "annar_1_01"):
        put(f"{root}/Wavfile/{name}.wav", np.stack([np.full_like(VOICE, 0.25), VOICE]))
    put(f"{root}/PitchLabel/amy_1_01.pv", "0\n" * 14 + "57.2\n" * 20 + "0\n" * 15)
    put(f"{root}/UnvoicedFrameLabel/amy_1_01.unv", "5\n" * 11 + "2\n" * 3 + "5\n" * 35)
    put(f"{root}/vocal-nonvocalLabel/amy_1_01.vocal", "0\n" * 11 + "1\n" * 23 + "0\n" * 15)

    (take,), (backing,) = mir1k.voices(tmp_path), mir1k.backings(tmp_path)
    assert take.samples == pytest.approx(VOICE, abs=1e-4)
    assert backing.samples == pytest.approx(0.25, abs=1e-4)
    table = label_frames(take, spoken=False)
    assert table[28:31, columns.VOICED].tolist() == [0, 0.5, 1]
    assert table[50, columns.MIDI] == pytest.approx(57, abs=0.02)
    assert table[[12, 25, 50], columns.SOUND].tolist() == [[0, 0, 0, 1], [0, 1, 0, 0], [1, 1, 0, 0]]
    assert np.isnan(table[:, columns.ONSET]).all()


def test_ssvd_gives_notes_and_leaves_its_test_folder_alone(tmp_path, put):
    for folder in ("train&valid", "test"):
        put(f"SSVD-v2.0/{folder}/77.flac")
        put(f"SSVD-v2.0/{folder}/77.txt", "0.3000\t0.7000\t57.01\n")
    (take,) = ssvd.voices(tmp_path)
    table = label_frames(take, spoken=False)
    assert table[:, columns.ONSET].argmax() == 30
    assert np.flatnonzero(table[:, columns.IN_NOTE]).tolist() == list(range(30, 70))


def test_ngyy_adds_up_durations_and_holds_out_by_song(tmp_path, put):
    put("NGYY_ENG_Dataset/NGYY_ENG_Lan/wavs/Skyfall_seg000.wav")
    put(
        "NGYY_ENG_Dataset/NGYY_ENG_Lan/transcriptions.csv",
        "name,ph_seq,ph_dur\nSkyfall_seg000,AP s iy SP,0.2 0.1 0.4 0.3\n",
    )
    (take,) = ngyy.voices(tmp_path)
    assert take.held_out
    assert [sound.label for sound in take.truth.sounds] == [
        "breath",
        "consonant",
        "vowel",
        "silence",
    ]
    assert label_frames(take, spoken=False)[[30, 69], columns.VOWEL].argmax(axis=1).tolist() == [
        2,
        2,
    ]


def test_pjs_counts_in_100_ns_and_leaves_a_pause_open_to_breath(tmp_path, put):
    put("soulx-singer-fixedllama/train/lora_jp/dataset/wavs/pjs001_song.wav")
    put(
        "pjs-manual-labels/lab/pjs001.lab",
        "0 3000000 pau\n3000000 3500000 N\n3500000 6500000 o\n6500000 10000000 pau\n",
    )
    (take,) = pjs.voices(tmp_path)
    sounds = label_frames(take, spoken=False)[:, columns.SOUND]
    assert sounds[[10, 32, 50]].tolist() == [[0, 0, 1, 1], [0, 1, 0, 0], [1, 0, 0, 0]]
    assert sounds.any(axis=1).all()


def test_vocalset_gives_only_permitted_singers(tmp_path, put):
    for name in (
        "m1_arpeggios_belt_e",
        "m10_arpeggios_belt_e",
        "f4_arpeggios_belt_e",
        "arpeggios_straight_a",
    ):
        put(f"Passaggio/datos/belt/{name}.wav")
    assert [(t.singer, t.technique, t.vowel) for t in vocalset.arpeggios(tmp_path)] == [
        ("m1", "belt", "e")
    ]


def test_plain_files_are_held_out_by_performer(tmp_path, put):
    for index in range(24):
        put(f"speech/{index // 2:02}/{index}.wav", VOICE[:800])
    takes = AudioFiles(("speech/*/*.wav",), singer=lambda path: path.parent.name)(tmp_path)
    assert [take.singer for take in takes if take.held_out] == ["11", "11"]


def test_a_missing_set_says_where_to_look(tmp_path):
    with pytest.raises(DatasetError, match=r"SSVD-v2\.0.*docs/training\.md"):
        list(ssvd.voices(tmp_path))
