"""Everything that the listening network trains on, and how much of each it hears."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from squillo.learning.datasets import (
    cracked,
    held,
    kumi,
    mir1k,
    ngyy,
    pjs,
    rendered,
    ssvd,
    struck,
    synthetic,
    vocalset,
)
from squillo.learning.datasets.plain import AudioFiles, generated
from squillo.learning.datasets.take import Take, find_files
from squillo.learning.listener.shard import Role

_SAXOPHONES = "MTG.SoloSax/*/Samples/*_[fmp]_*.flac"


@dataclass(frozen=True)
class Dataset:
    """An importer, and the part that its audio plays in the mixer."""

    role: Role
    weight: float  # against the others of its role
    importer: Callable[[Path], Iterator[Take]]
    spoken: bool = False


def _folder(path: Path) -> str:
    return path.parent.name


def _soundfonts(data: Path) -> list[Path]:
    return find_files(data, "soundfonts/*.sf[23]")


def _rendered_leads(data: Path) -> Iterator[Take]:
    return generated("leads", rendered.render_leads(_soundfonts(data), minutes=60, seed=1))


def _rendered_bands(data: Path) -> Iterator[Take]:
    return generated("bands", rendered.render_bands(_soundfonts(data), minutes=60, seed=2))


def _struck_tones(_data: Path) -> Iterator[Take]:
    return generated("struck", struck.play_struck(minutes=40, seed=4))


def _sampled_reeds(data: Path) -> Iterator[Take]:
    """Give more of the instruments that are most like a voice."""
    names = ("saxophone", "clarinet", "bassoon")
    patterns = (_SAXOPHONES, *(f"philharmonia-samples/audio/{name}/*_1*_*.mp3" for name in names))
    files = [path for pattern in patterns for path in find_files(data, pattern)]
    return generated("reeds", rendered.play_samples(files, minutes=30, seed=5))


def _sampled_leads(data: Path) -> Iterator[Take]:
    patterns = (
        "philharmonia-samples/audio/*/*.mp3",
        "PYTHON-NN-with-Philharmonia-Orchestra-datasets/*/*.mp3",
        _SAXOPHONES,
        "aliexpress-erhu/Samples/*/*.wav",
        "karoryfer-bigcat.cello/Samples/*/*.wav",
    )
    files = [
        f for pattern in patterns for f in find_files(data, pattern) if "_phrase_" not in f.name
    ]
    return generated("sampled", rendered.play_samples(files, minutes=50, seed=3))


_RAVDESS = "speechemotionrecognition/Audio_{}_Actors_01-24/Actor_*/*.wav"
RAVDESS_SONG = AudioFiles((_RAVDESS.format("Song"),), singer=_folder, trim=True)
RAVDESS_SPEECH = AudioFiles((_RAVDESS.format("Speech"),), every=3, singer=_folder, trim=True)
MAKAM = AudioFiles(("turkish-makam-acapella-sections-dataset/*/*.wav",), singer=_folder)
LIBRISPEECH = AudioFiles(
    ("Resemblyzer/audio_data/librispeech_*/**/*.flac",),
    longest_s=7,
    singer=lambda path: path.name.split("-")[0],
)
EMODB = AudioFiles(("voice-emotion-analysis/wav/*.wav",), singer=lambda path: path.name[:2])
ARCTIC = AudioFiles(("deep-voice-conversion/datasets/arctic/*/*.wav",), every=16, singer=_folder)
_UNREADABLE = ("hr-savino-caribbean", "hr-savino-ivory", "hr-savino-ocean")
_WITH_VOICES = ("audio/track2.ogg", "track29.ogg", "track31.ogg", "demonhill")
INSTRUMENTALS = AudioFiles(
    (
        "free-music/mp3/*.mp3",
        "drascula-music/usr/share/scummvm/drascula/audio/*.ogg",
        "hyperrogue-music/usr/share/hyperrogue/music/*.ogg",
        "singularity-music/usr/share/games/singularity/music/*.ogg",
        "supertuxkart-data/usr/share/games/supertuxkart/data/music/*.ogg",
        "wesnoth-1.16-music/usr/share/games/wesnoth/1.16/data/core/music/*.ogg",
        "fretsonfire-songs-*/usr/share/games/fretsonfire/data/songs/*/*/[sg]*.ogg",
    ),
    leave_out=(*_UNREADABLE, *_WITH_VOICES, "silence"),
    longest_s=70,
)
GAME_MUSIC = AudioFiles(
    (
        "hedgewars-data/usr/share/games/hedgewars/Data/Music/*.ogg",
        "xmoto-data/usr/share/games/xmoto/Textures/Musics/*.ogg",
        "neverball-common/usr/share/games/neverball/bgm/*.ogg",
        "frozen-bubble-data/usr/share/games/frozen-bubble/snd/*zik*.ogg",
        "lincity-ng-data/usr/share/games/lincity-ng/music/default/*.ogg",
        "extremetuxracer-data/usr/share/games/etr/music/*.ogg",
        "colobot-common-sounds/usr/share/games/colobot/music/[A-Z]*.ogg",
    ),
    longest_s=70,
)
INSTRUMENT_PHRASES = AudioFiles(
    ("philharmonia-samples/audio/*/*_phrase_*.mp3",), longest_s=7, trim=True
)
VIOLINS = AudioFiles(("bach-violin-dataset/bach-violin/audio/*/*_bwv*",), longest_s=300)
GUITARS = AudioFiles(("fretsonfire-songs-*/usr/share/games/fretsonfire/data/songs/*/*/guitar.ogg",))
NOISES = AudioFiles(("ESC-10/**/*.ogg",), leave_out=("baby cry", "sneeze"), trim=True)
ROOMS = AudioFiles(("ToobAmp/impulseFiles/reverb/*.wav",))

CATALOGUE = {
    "mir-1k": Dataset("voice", 30, mir1k.voices),
    "ssvd": Dataset("voice", 15, ssvd.voices),
    "ngyy": Dataset("voice", 10, ngyy.voices),
    "pjs": Dataset("voice", 4, pjs.voices),
    "vocalset": Dataset("voice", 8, vocalset.voices),
    "kumi": Dataset("voice", 2, partial(kumi.voices, every=9)),
    "ravdess-song": Dataset("voice", 7, RAVDESS_SONG),
    "makam": Dataset("voice", 4, MAKAM),
    "held": Dataset("voice", 4, held.voices),
    "cracked": Dataset("voice", 3, cracked.voices),
    "synthetic": Dataset("voice", 22, synthetic.voices),
    "ravdess-speech": Dataset("voice", 3, RAVDESS_SPEECH, spoken=True),
    "librispeech": Dataset("voice", 6, LIBRISPEECH, spoken=True),
    "emodb": Dataset("voice", 3, EMODB, spoken=True),
    "arctic": Dataset("voice", 0.5, ARCTIC, spoken=True),
    "mir-1k-backing": Dataset("backing", 20, mir1k.backings),
    "instrumentals": Dataset("backing", 35, INSTRUMENTALS),
    "game-music": Dataset("backing", 22, GAME_MUSIC),
    "rendered-bands": Dataset("backing", 15, _rendered_bands),
    "instrument-phrases": Dataset("lead", 30, INSTRUMENT_PHRASES),
    "violins": Dataset("lead", 15, VIOLINS),
    "guitars": Dataset("lead", 5, GUITARS),
    "sampled-leads": Dataset("lead", 28, _sampled_leads),
    "sampled-reeds": Dataset("lead", 18, _sampled_reeds),
    "struck-tones": Dataset("lead", 14, _struck_tones),
    "rendered-leads": Dataset("lead", 27, _rendered_leads),
    "noises": Dataset("noise", 1, NOISES),
    "rooms": Dataset("room", 1, ROOMS),
}
