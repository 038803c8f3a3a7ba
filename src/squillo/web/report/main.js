/** Brings the report to life. Without this, the page still reads and its audio still plays. */

import { wakeLesson } from "squillo/report/lesson.js";
import { Timeline } from "squillo/timeline.js";

/** @typedef {{title: string, caption: string, length: string, frames: number, line: string}} CloseUp */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {CloseUp} closeUp */
function showCloseUp({ frames, line, ...words }) {
  for (const [part, text] of Object.entries(words)) {
    find(`#close-up [data-part=${part}]`).textContent = text;
  }
  const curve = find("#close-up .curve");
  curve.setAttribute("d", line);
  /** @type {SVGSVGElement} */ (curve.closest("svg")).viewBox.baseVal.width = frames;
}

const { analysis, marks, close_ups, start_s } = JSON.parse(find("#data").textContent ?? "");
// Media elements seek in a blob at once, where a long data: URL is parsed again each time.
const sound = await fetch(find("#plain-player audio").getAttribute("src") ?? "");
const audioUrl = URL.createObjectURL(await sound.blob());
const timeline = new Timeline(find("#timeline"), { analysis, audioUrl, marks });
find("#plain-player").remove();
wakeLesson(document, timeline);

// Before a passage there is only silence.
timeline.seek(start_s);

if (close_ups.length > 0) {
  find("#close-up [data-part=hint]").hidden = false;
  timeline.addEventListener("note", () => {
    if (timeline.picked !== null) showCloseUp(close_ups[timeline.picked]);
  });
}
