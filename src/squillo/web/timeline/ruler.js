/** The time ruler. */

import { clock } from "squillo/dom.js";

/** @import {Band, Paint} from "squillo/timeline/paint.js" */
/** @import {View} from "squillo/timeline/view.js" */

const STEPS_S = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const TICK_SPACING = 68;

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
