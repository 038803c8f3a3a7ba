/** The timeline beside its lesson, which may be about the whole take or a selected passage. */

import { clock } from "squillo/dom.js";
import { stopPattern } from "squillo/pattern.js";
import { wakeLesson } from "squillo/report/lesson.js";
import { Timeline } from "squillo/timeline.js";
import { page, request, url } from "studio/api.js";
import { find, reporting } from "studio/frame.js";

/** @import {Analysis, Span} from "squillo/timeline/document.js" */

const TRACKS = { voice: "Lifted voice", backing: "Backing", melody: "Melody tone" };

/** @param {Span} span */
const between = ({ start_s, end_s }) => `${clock(start_s, 1)} to ${clock(end_s, 1)}`;

export class Desk {
  /** @type {Span | null} What the lesson is about; null is the whole take. */
  #passage = null;
  #latest = 0;

  /** @param {string} path The take's, in the API. @param {Analysis} analysis @param {Document} lesson */
  constructor(path, analysis, lesson) {
    this.path = path;
    find("div", "desk").hidden = false;
    const timeline = new Timeline(find("div", "timeline"), {
      analysis,
      audioUrl: url(`${path}/audio`),
      tracks: Object.entries(TRACKS).map(([track, label]) => ({
        label,
        url: url(`${path}/audio`, { track }),
      })),
      windows: async (start_s, step_s, count) => {
        const response = await request(url(`${path}/windows`, { start_s, step_s, count }));
        return new Float32Array(await response.arrayBuffer());
      },
    });
    this.timeline = timeline;
    this.#show(lesson, null);

    timeline.footer.append(find("div", "passage"));
    const { audio } = timeline.player;
    // An audio element can't read the reason that comes with a refusal, such as a full disk.
    audio.addEventListener(
      "error",
      reporting(async () => (await request(audio.src)).body?.cancel()),
    );
    timeline.addEventListener("selection", () => {
      const { selection } = timeline;
      find("div", "passage").hidden = !selection;
      if (selection) find("span", "passage-span").textContent = between(selection);
    });
    find("button", "passage-lesson").addEventListener("click", async () => {
      await this.teach(timeline.selection);
      find("button", "whole").focus();
    });
    find("div", "lesson").addEventListener("click", ({ target }) => {
      // A click anywhere on a finding's title plays its clearest moment.
      const title = target instanceof Element ? target.closest("h3") : null;
      title?.parentElement?.querySelector("button")?.click();
    });
    for (const id of ["passage-clear", "whole"]) {
      find("button", id).addEventListener("click", () => {
        timeline.select(null);
        timeline.focus();
        if (this.#passage) this.teach(null);
      });
    }
    addEventListener("keydown", (event) => {
      if (event.key !== " " || event.target !== document.body) return;
      event.preventDefault();
      timeline.toggle();
    });
  }

  /** Fetch the lesson on a passage, by default the one that it is on. */
  teach = reporting(async (/** @type {Span | null} */ passage = this.#passage) => {
    const turn = ++this.#latest;
    const lesson = await page(url(`${this.path}/lesson.html`, { ...passage }));
    if (turn === this.#latest) this.#show(lesson, passage);
  });

  /** @param {Document} lesson @param {Span | null} passage */
  #show(lesson, passage) {
    stopPattern();
    this.#passage = passage;
    find("p", "headline").textContent = lesson.title;
    const panel = find("div", "lesson");
    panel.replaceChildren(...lesson.body.childNodes);
    wakeLesson(panel, this.timeline);
    find("div", "scope").hidden = !passage;
    find("span", "scope-span").textContent = passage && `This lesson is on ${between(passage)}.`;
    find("a", "report").href = url(`${this.path}/report`, { ...passage });
    this.timeline.setMarks(marksOf(panel));
  }
}

/** Number the findings that are shown without asking, and give their moments. @param {HTMLElement} panel */
function marksOf(panel) {
  return [...panel.querySelectorAll(":scope > section .finding:has([data-from])")].flatMap(
    (finding, index) => {
      const [title, short] = [finding.querySelector("h3"), String(index + 1)];
      title?.setAttribute("data-number", short);
      return [...finding.querySelectorAll("[data-from]")].map((moment) => ({
        start_s: Number(moment.getAttribute("data-from")),
        end_s: Number(moment.getAttribute("data-to")),
        label: `${short} · ${title?.textContent}`,
        short,
      }));
    },
  );
}
