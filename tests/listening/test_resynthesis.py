import numpy as np

from squillo.listening.frames import MARGIN, Frames, Passage
from squillo.listening.resynthesis import lift_voice, resynthesise
from squillo.listening.spectra import MEL_BANDS
from squillo.synthesis import Singer, Swing, Tone, sing
from squillo.units import HOP

TAKE = sing([Tone(57, 1, vibrato=Swing(6, 80)), Tone(64, 1)], Singer(noise_db=-90))
PITCH_HZ = TAKE.truth.pitch.to_array()


def ratio_db(wanted, found):
    return 10 * np.log10(np.sum(wanted**2) / np.sum((wanted - found) ** 2))


def test_the_voice_comes_back_in_phase():
    assert ratio_db(TAKE.samples, resynthesise(TAKE.samples, PITCH_HZ)) > 15


def test_what_does_not_follow_the_pitch_stays_behind():
    noise = np.random.default_rng(0).normal(0, TAKE.samples.std(), len(TAKE.samples))
    mix = (TAKE.samples + noise).astype(np.float32)
    assert ratio_db(noise, mix - resynthesise(mix, PITCH_HZ)) > 9


def test_no_pitch_is_no_voice():
    assert not resynthesise(TAKE.samples, np.full(len(PITCH_HZ), np.nan)).any()


def passages(edges, share):
    samples = np.pad(TAKE.samples, MARGIN)
    for start, end in edges:
        rows = dict.fromkeys(Frames.__dataclass_fields__, PITCH_HZ[start:end])
        rows["sounds"] = np.zeros((end - start, 5))
        mask = np.full(((end - start + 1) // 2, MEL_BANDS), share, np.float32)
        audio = samples[start * HOP : end * HOP + 2 * MARGIN]
        yield Passage(start, Frames(**rows), audio, mask, mask)


def lifted(edges, share):
    return np.concatenate([part.voice for part in lift_voice(passages(edges, share))])


def test_a_voice_on_its_own_is_kept_whole():
    assert ratio_db(TAKE.samples[: 199 * HOP], lifted([(0, 100), (100, 199)], 1.0)) > 60


def test_passages_join_without_a_seam():
    whole, cut = lifted([(0, 200)], 0.5), lifted([(0, 150), (150, 200)], 0.5)
    seam = slice(148 * HOP, 152 * HOP)
    assert ratio_db(whole[seam], cut[seam]) > 30
