import io

import pytest

from squillo.audio import encode
from squillo.library.analyses import store_analysis
from squillo.library.digest import digest_of
from squillo.library.intake import add_take
from squillo.library.store import Library
from squillo.library.takes import get_take
from squillo.synthesis import Rest, Singer, Tone, sing


@pytest.fixture(scope="session")
def sung():
    return sing([Rest(0.3), Tone(57, 0.6, "a"), Rest(0.2), Tone(64, 0.6, "o"), Rest(0.3)], Singer())


@pytest.fixture(scope="session")
def wav(sung):
    return encode([sung.samples], sung.sample_rate, ".wav")


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library") as library:
        yield library


@pytest.fixture
def add(library, sung, wav):
    """Give a function that adds the sung take, with its true analysis unless told otherwise."""

    def add(name="take.wav", *, analysed=True, **details):
        take = add_take(library, io.BytesIO(wav), name, **details)
        if analysed:
            store_analysis(library, take.id, sung.truth.to_json().encode(), digest_of(sung.truth))
        return get_take(library, take.id)

    return add
