"""The pages. They are frames, which their scripts fill from the API."""

from typing import get_args

from fastapi import APIRouter, Request, Response
from fastapi.templating import Jinja2Templates
from jinja2 import Environment, PackageLoader, StrictUndefined

from squillo import __version__, web
from squillo.coaching.lesson import Lesson, Style
from squillo.coaching.report.page import templates as report_templates
from squillo.library.intake import MAX_UPLOAD_BYTES, TOO_LARGE
from squillo.library.records import LONGEST_TEXT, SINGABLE_MIDI
from squillo.library.singers import list_singers
from squillo.studio import assets
from squillo.studio.services import ChosenTake, Studio
from squillo.units import note_name

router = APIRouter(include_in_schema=False)

_environment = Environment(
    loader=PackageLoader("squillo.studio"), autoescape=True, undefined=StrictUndefined
)
_environment.globals.update(
    assets=assets,
    shared_styles=(*web.STYLESHEETS, "report/lesson.css"),
    version=__version__,
    styles=get_args(Style),
    longest_text=LONGEST_TEXT,
)
_templates = Jinja2Templates(env=_environment)


@router.get("/")
def library_page(request: Request, studio: Studio) -> Response:
    """Show the recorder and the list of takes."""
    context = {
        "folder": studio.library.folder,
        "notes": {midi: note_name(midi) for midi in SINGABLE_MIDI},
        "max_upload_bytes": MAX_UPLOAD_BYTES,
        "too_large": TOO_LARGE,
    }
    return _templates.TemplateResponse(request, "library.html", context)


@router.get("/takes/{id}")
def take_page(request: Request, studio: Studio, take: ChosenTake) -> Response:
    """Show a take's timeline and lesson."""
    context = {"take": take, "singers": list_singers(studio.library)}
    return _templates.TemplateResponse(request, "take.html", context)


@router.get("/docs")
def api_page(request: Request) -> Response:
    """List the API from its OpenAPI description. FastAPI's own page would need a CDN."""
    return _templates.TemplateResponse(request, "api.html", {"api": request.app.openapi()})


def lesson_page(lesson: Lesson, about_recording: list[str]) -> str:
    """Lay a lesson out. Notices about the recording itself, such as a cut, go first."""
    rest = [notice for notice in lesson.notices if notice not in about_recording]
    parts = report_templates().get_template("lesson.html").module
    return _environment.get_template("lesson.html").render(
        lesson=lesson.model_copy(update={"notices": rest}),
        about_recording=about_recording,
        parts=parts,
    )


def error_page(request: Request, status: int, message: str) -> Response:
    """Say why a page can't be shown."""
    return _templates.TemplateResponse(request, "error.html", {"message": message}, status)
