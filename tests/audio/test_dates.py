import pytest

from squillo.audio.dates import recorded_at


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (
            {
                "creation_time": "2024-06-01T08:00:00.000000Z",
                "com.apple.quicktime.creationdate": "2024-03-05T10:20:30+0100",
            },
            "2024-03-05T10:20:30+01:00",
        ),
        ({"date": "2024-03-05", "creation_time": "10:20:30"}, "2024-03-05T10:20:30"),
        ({"DATE": "2024-03-05"}, "2024-03-05T00:00:00"),
        ({"date": "2024"}, None),
        ({"date": "spring"}, None),
        ({}, None),
    ],
)
def test_dates(tags, expected):
    found = recorded_at(tags)
    assert (found and found.isoformat()) == expected
