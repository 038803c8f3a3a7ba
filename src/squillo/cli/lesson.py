"""The lesson in a terminal: one screen or so, in plain ASCII but for what the user wrote."""

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from squillo.coaching.lesson import Exercise, Finding, Lesson
from squillo.coaching.words import clock
from squillo.files import printable

# Longer lines are hard to follow, however wide the window.
_WIDEST = 100
_COLOURS = {"good": "green", "work": "yellow", "choice": "magenta", "unknown": "dim"}


def print_lesson(lesson: Lesson, console: Console) -> None:
    """Print a lesson. Nothing in it is read as markup, and nothing can fail to encode."""

    def text(words: str, style: str = "") -> Text:
        safe = printable(" ".join(words.split()))
        return Text(safe.encode(console.encoding, "replace").decode(console.encoding), style)

    def rows(*pairs: tuple[str, str]) -> Table:
        table = Table.grid(padding=(0, 2))
        table.add_column(style="dim", no_wrap=True, min_width=6)
        table.add_column(overflow="fold")
        for label, words in pairs:
            table.add_row(label, text(words))
        return table

    def steps(exercise: Exercise, *, in_full: bool) -> list[tuple[str, str]]:
        sing = f"{exercise.title}: {exercise.pattern}, on {exercise.sing_on}."
        feel = [("Feel", exercise.feel)] if in_full else []
        return [("Try", f"{sing} {exercise.do}"), *feel]

    def section(heading: str, colour: str, title: str, *body: RenderableType) -> RenderableType:
        top = Text.assemble((f"{heading}: ", f"bold {colour}"), text(title, "bold"))
        return Group("", top, Padding(Group(*body), (0, 0, 0, 2), expand=False))

    def remark(heading: str, colour: str, finding: Finding) -> RenderableType:
        work = finding.kind == "work"
        moments = finding.moments if work else finding.moments[:2]
        pairs = [("Listen", "; ".join(moment.label for moment in moments))]
        pairs += steps(finding.exercise, in_full=work) if finding.exercise else []
        words = text(f"{finding.evidence} {finding.advice}")
        return section(heading, colour, finding.title, words, rows(*pairs))

    about = [lesson.name, lesson.style and f"{lesson.style} style"]
    if lesson.start_s:
        about.append(f"{clock(lesson.start_s)} to {clock(lesson.end_s)}")
    parts: list[RenderableType] = [text(", ".join(filter(None, about)) or "Your take", "bold")]
    parts.append(text(lesson.headline))

    overview = Table.grid(padding=(0, 2))
    for criterion in lesson.criteria:
        verdict = text(criterion.verdict, _COLOURS.get(criterion.status, ""))
        overview.add_row(text(criterion.title), verdict, text(criterion.detail, "dim"))
    for column in overview.columns:
        column.overflow = "fold"  # an ellipsis is not ASCII
    if lesson.criteria:
        parts.append(Padding(overview, (1, 0, 0, 2), expand=False))

    if lesson.strength:
        parts.append(remark("Went well", "green", lesson.strength))
    parts += [remark("Work on", "yellow", finding) for finding in lesson.work_on]
    parts += [remark("Your choice", "magenta", finding) for finding in lesson.choices]
    if step := lesson.next_step:
        parts.append(section("Next", "cyan", step.purpose, rows(*steps(step, in_full=True))))

    later = "; ".join(finding.title for finding in lesson.more if finding.kind != "strength")
    closing = [f"For another day: {later}." if later else None, *lesson.notices, lesson.caution]
    parts += ["", *(text(words, "dim") for words in closing if words)]
    options = console.options.update_width(min(console.width, _WIDEST))
    for segments in console.render_lines(Group(*parts), options, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()  # tables pad their cells, which shows when the lesson is saved or pasted
        console.print(line, soft_wrap=True)
