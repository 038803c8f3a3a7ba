"""The scripts and styles, under an address that changes when they do, so browsers may keep them."""

import hashlib
import json
import mimetypes
from base64 import b64encode
from pathlib import Path

from fastapi import FastAPI
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from squillo import web

_FOLDERS = {"squillo": web.FOLDER, "studio": Path(__file__).parent / "static"}
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_FILES = {
    f"{name}/{path.relative_to(folder).as_posix()}": path
    for name, folder in _FOLDERS.items()
    for path in sorted(folder.rglob("*"))
    if path.suffix in _TYPES
}
_VERSION = hashlib.sha256(b"".join(path.read_bytes() for path in _FILES.values())).hexdigest()

ROOT = f"/assets/{_VERSION[:12]}"
IMPORT_MAP = json.dumps({"imports": {f"{name}/": f"{ROOT}/{name}/" for name in _FOLDERS}})
# The import map is the one inline script, and the content security policy admits it by this.
IMPORT_MAP_HASH = f"sha256-{b64encode(hashlib.sha256(IMPORT_MAP.encode()).digest()).decode()}"


def modules(*beginnings: str) -> list[str]:
    """List the modules whose names begin so, for a page to fetch at once and not one by one."""
    return [name for name in _FILES if name.endswith(".js") and name.startswith(beginnings)]


class _Lasting(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "max-age=31536000, immutable"
        return response


def serve_assets(app: FastAPI) -> None:
    """Mount the folders."""
    # Windows takes these from the registry, where other programs set .js to text/plain.
    for suffix, kind in _TYPES.items():
        mimetypes.add_type(kind, suffix)
    for name, folder in _FOLDERS.items():
        app.mount(f"{ROOT}/{name}", _Lasting(directory=folder))
