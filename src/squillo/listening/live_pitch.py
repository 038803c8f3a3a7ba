"""Pitch as the audio arrives, from at most 60 ms of what follows each frame."""

import numpy as np

from squillo.listening import outputs, spectra
from squillo.listening.network import probabilities, run_pitch_stage
from squillo.listening.pitch import fill_frames, find_candidates, refine
from squillo.listening.spectra import LONG_WINDOW, REACH, STEP
from squillo.models import Model
from squillo.units import HOP, FloatArray, midi_to_hz

# The network's memory and look-ahead, and the step that was last answered.
_KEPT_STEPS = outputs.PITCH_MEMORY_STEPS + outputs.LOOKAHEAD_STEPS + 1
# Two thresholds, so that the line doesn't flicker in a held note.
_TURNS_VOICED, _STAYS_VOICED = 0.5, 0.35


class LivePitch:
    """A stream of pitch. It decodes no path and never revises an answer."""

    def __init__(self, model: Model) -> None:
        """Start a stream at its first sample."""
        self._model = model
        self._voiced = False
        self._fed = self._answered = 0  # samples and frames
        self._samples: FloatArray = np.zeros(REACH, np.float32)
        self._level_db = spectra.QUIETEST_LEVEL_DB
        self._features: FloatArray = np.zeros((0, spectra.FEATURES), np.float32)
        self._magnitude: FloatArray = np.zeros((0, spectra.LONG_FFT // 2 + 1), np.float32)

    def feed(self, samples: FloatArray) -> FloatArray:
        """Take mono samples at the listening rate, and give the next frames in hertz, or NaN."""
        self._fed += len(samples)
        pitch_hz = self._advance(samples)
        self._answered += len(pitch_hz)
        return pitch_hz

    def finish(self) -> FloatArray:
        """End the stream, and give the frames that were waiting for more audio."""
        waiting = self._fed // HOP + 1 - self._answered
        return self._advance(np.zeros(LONG_WINDOW + 2 * STEP, np.float32))[:waiting]

    def _advance(self, samples: FloatArray) -> FloatArray:
        self._samples = np.concatenate([self._samples, samples], dtype=np.float32)
        if len(self._samples) < LONG_WINDOW:
            return np.empty(0, np.float32)
        new = spectra.transform(self._samples, self._level_db)
        self._samples, self._level_db = self._samples[len(new.features) * STEP :], new.level_db
        answered = max(0, len(self._features) - outputs.LOOKAHEAD_STEPS)
        features = np.concatenate([self._features, new.features])
        magnitude = np.concatenate([self._magnitude, new.magnitude])
        self._features, self._magnitude = features[-_KEPT_STEPS:], magnitude[-_KEPT_STEPS:]
        if len(features) <= outputs.LOOKAHEAD_STEPS:
            return np.empty(0, np.float32)

        steps = slice(max(0, answered - 1), -outputs.LOOKAHEAD_STEPS)
        salience, cues = run_pitch_stage(self._model, features, "salience", "live")
        voiced = probabilities(self._model, "live_voiced", cues[steps])
        midi = refine(find_candidates(salience[steps], 1).midi[:, 0], magnitude[steps])
        contour = fill_frames(midi, voiced[::2] > _STAYS_VOICED, curved=False)
        # A step's second frame waits for the next step.
        frames = slice(min(1, answered), -1)
        sung = []
        for probability in voiced[frames]:
            self._voiced = probability > (_STAYS_VOICED if self._voiced else _TURNS_VOICED)
            sung.append(self._voiced)
        return np.where(sung, midi_to_hz(contour[frames]), np.nan)
