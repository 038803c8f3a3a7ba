from itertools import product

import numpy as np
import pytest

from squillo.listening.path import best_path, strongest_peaks


def test_peaks_come_highest_first_and_a_shoulder_is_no_peak():
    heights = np.array([[3.0, 1, 2, 5, 4, 0, 1, 1.5]])
    assert strongest_peaks(heights, 3).tolist() == [[3, 0, 7]]


@pytest.mark.parametrize("seed", range(5))
def test_the_path_is_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    midi, score, cost = rng.uniform(50, 60, (6, 3)), rng.normal(size=(6, 3)), rng.uniform(0, 4, 6)
    cost[0] = 0

    def merit(path):
        moves = np.abs(np.diff(midi[range(6), path]))
        return score[range(6), path].sum() - cost[1:] @ np.clip((moves - 0.5) / 6.5, 0, 1)

    assert tuple(best_path(midi, score, cost)) == max(product(range(3), repeat=6), key=merit)


def test_brief_octave_errors_are_passed_over_and_a_held_leap_is_followed():
    midi = np.tile([57.0, 69.0], (450, 1))
    score = np.tile([0.0, -2.0], (450, 1))
    score[[50, 99, 100, 200]] = (-2, 0)
    score[300:] = (-2, 0)
    assert best_path(midi, score, np.full(450, 5.0)).tolist() == [0] * 300 + [1] * 150
