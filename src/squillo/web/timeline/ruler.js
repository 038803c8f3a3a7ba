/** The time ruler, and the row of marks under it that point to a lesson's findings. */

import { clock } from "squillo/dom.js";

/** @import {LabelledSpan} from "squillo/timeline/document.js" */
/** @import {Band, Paint} from "squillo/timeline/paint.js" */
/** @import {View} from "squillo/timeline/view.js" */

const STEPS_S = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const TICK_SPACING = 68;
const NARROWEST_MARK = 14;

/** @param {Paint} paint @param {View} view @param {Band} band */
export function drawRuler(paint, view, { top, height }) {
  const step_s = STEPS_S.find((step) => step / view.pixel_s >= TICK_SPACING) ?? 7200;
  const decimals = step_s < 0.1 ? 2 : step_s < 1 ? 1 : 0;
  paint.rect("sunken", view.left, top, view.width, height);
  for (let tick = Math.floor(view.start_s / step_s); tick * step_s < view.end_s; tick++) {
    const x = Math.round(view.x(tick * step_s));
    paint.rect("muted", x, top + height - 8, 1, 8);
    paint.rect("muted", Math.round(view.x((tick + 0.5) * step_s)), top + height - 4, 1, 4);
    paint.text("muted", clock(tick * step_s, decimals), x + 5, top + height / 2);
  }
}

/** @param {View} view @param {LabelledSpan} mark */
function extent(view, mark) {
  const from = view.x(mark.start_s);
  return [from, Math.max(view.x(mark.end_s), from + NARROWEST_MARK)];
}

/** Marks may overlap; later ones lie on top. @param {View} view @param {LabelledSpan[]} marks @param {number} x */
export function markAt(view, marks, x) {
  return marks.findLast((mark) => {
    const [from, to] = extent(view, mark);
    return from <= x && x <= to;
  });
}

/** @param {Paint} paint @param {View} view @param {Band} band @param {LabelledSpan[]} marks */
export function drawMarks(paint, view, { top, height }, marks) {
  const { context } = paint;
  for (const mark of marks) {
    const [start, end] = extent(view, mark);
    const [from, to] = [Math.max(start, view.left), Math.min(end, view.left + view.width)];
    if (to <= from) continue;
    context.beginPath();
    context.roundRect(from, top + 3, to - from, height - 6, 8);
    context.fillStyle = paint.colours.accent;
    context.fill();
    context.strokeStyle = paint.colours.surface;
    context.lineWidth = 1.5;
    context.stroke();
    const words = mark.label.split(" ");
    for (let count = words.length; count > 0; count--) {
      const text = words.slice(0, count).join(" ") + (count < words.length ? "…" : "");
      if (context.measureText(text).width > to - from - 10) continue;
      paint.text("on-accent", text, from + 6, top + height / 2 + 0.5);
      break;
    }
  }
}
