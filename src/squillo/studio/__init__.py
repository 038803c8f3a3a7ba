"""The studio: a local server and its pages, for recording, seeing and keeping takes."""
