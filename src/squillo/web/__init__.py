"""The browser modules and the stylesheet that the report and the studio share.

Modules import one another by bare specifiers such as "squillo/timeline.js", which an import map
resolves: to files in the studio, and to data: URLs in a report that has to stand alone.
"""

import json
from base64 import b64encode
from pathlib import Path

FOLDER = Path(__file__).parent
STYLESHEETS = ("base.css", "timeline.css")


def embedded_import_map() -> str:
    """Give an import map, as JSON, that carries the source of every module."""
    imports = {
        f"squillo/{path.relative_to(FOLDER).as_posix()}": "data:text/javascript;base64,"
        + b64encode(path.read_bytes()).decode("ascii")
        for path in sorted(FOLDER.rglob("*.js"))
    }
    return json.dumps({"imports": imports})


def stylesheet() -> str:
    """Give the shared styles, light and dark, as one text."""
    return "\n".join((FOLDER / name).read_text(encoding="utf-8") for name in STYLESHEETS)
