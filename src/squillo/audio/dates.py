"""When a recording was made, as far as its tags say."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime


def recorded_at(tags: Mapping[str, str]) -> datetime | None:
    """Give the first whole date in the tags. One with no time zone is the recorder's local time."""
    tag = {key.lower(): value.strip() for key, value in tags.items()}
    date, time = tag.get("date", ""), tag.get("creation_time", "")
    candidates = (
        tag.get("com.apple.quicktime.creationdate", ""),  # an iPhone's creation_time is the export
        time,
        f"{date}T{time}",  # a broadcast WAV keeps the two apart
        date,
    )
    for text in candidates:
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    return None
