"""What an importer gives."""

from dataclasses import dataclass
from pathlib import Path

from squillo.analysis import Analysis
from squillo.errors import DatasetError
from squillo.units import FloatArray


@dataclass(frozen=True)
class Take:
    """One recording at the listening rate, with whatever its data set says about it."""

    name: str
    singer: str
    samples: FloatArray
    truth: Analysis | None = None
    held_out: bool = False  # kept from training, to choose checkpoints and thresholds on
    technique: str | None = None  # in the data set's own word, such as "belt" or "whisper"
    vowel: str | None = None  # where the whole take is sung on one


def find_files(data: Path, pattern: str) -> list[Path]:
    """List a data set's files in a fixed order, or say what is missing."""
    files = sorted(path for path in data.glob(pattern) if not path.name.startswith("."))
    if not files:
        raise DatasetError(f"Found no {pattern} in {data}. docs/training.md says where to get it.")
    return files
