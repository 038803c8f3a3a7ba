"""The one decoder, and the one encoder. All times count samples from the first decoded one."""

from squillo.audio.encoding import SUFFIXES, encode, write
from squillo.audio.recording import AudioSource, Facts, Recording, read

__all__ = ["SUFFIXES", "AudioSource", "Facts", "Recording", "encode", "read", "write"]
