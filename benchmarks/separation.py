"""Measure how well the voice and the backing come apart, on MIR-1K mixed at 0 dB.

    python benchmarks/separation.py MIR-1K/Wavfile [--singers annar bug ...] [--every 4]

The figure is the gain in scale-invariant signal-to-distortion ratio (SI-SDR) over the mix itself.
By default it takes the six singers that no part of squillo was trained or tuned on.
"""

import argparse
from pathlib import Path

import numpy as np

from squillo import audio
from squillo.learning.datasets.mir1k import BARRED_SINGERS
from squillo.listening.resynthesis import lift_voice
from squillo.listening.stream import listen
from squillo.models import Model, load_model
from squillo.units import FloatArray


def si_sdr_db(wanted: FloatArray, found: FloatArray) -> float:
    """Give the power of what is wanted against all else, whatever its level."""
    target = (found @ wanted) / (wanted @ wanted) * wanted
    return float(10 * np.log10(np.sum(target**2) / np.sum((found - target) ** 2)))


def gains_db(path: Path, model: Model) -> tuple[float, float]:
    """Give the gain on the voice and on the backing of one clip."""
    backing, voice = (audio.read(path, channel=channel) for channel in (0, 1))
    backing *= voice.std() / backing.std()
    mix = voice + backing
    lifted = np.concatenate([part.voice for part in lift_voice(listen([mix], model))])[: len(mix)]
    return (
        si_sdr_db(voice, lifted) - si_sdr_db(voice, mix),
        si_sdr_db(backing, mix - lifted) - si_sdr_db(backing, mix),
    )


def main() -> None:
    """Print the mean gains of each singer, and of all."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="MIR-1K's stereo files")
    parser.add_argument("--singers", nargs="+", default=sorted(BARRED_SINGERS))
    parser.add_argument("--every", type=int, default=1, help="take one clip in this many")
    parser.add_argument("--model", type=Path, help="a model folder in place of the shipped one")
    options = parser.parse_args()
    model, gains = load_model(options.model), {}
    for singer in options.singers:
        if not (paths := sorted(options.folder.glob(f"{singer}_*.wav"))[:: options.every]):
            parser.error(f"{options.folder} has no clips of {singer}")
        gains[singer] = [gains_db(path, model) for path in paths]
    gains["all"] = [clip for clips in gains.values() for clip in clips]
    print("| Singer | Clips | Voice | Backing |\n|---|---|---|---|")
    for singer, clips in gains.items():
        voice_db, backing_db = np.mean(clips, axis=0)
        print(f"| {singer} | {len(clips)} | {voice_db:.1f} dB | {backing_db:.1f} dB |")


if __name__ == "__main__":
    main()
