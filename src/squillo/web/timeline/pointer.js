/**
 * Mouse, pen and touch on the plot. A mouse drags out a passage anywhere. A finger scrolls, and
 * selects along the ruler; two fingers zoom.
 */

import { spanAt } from "squillo/timeline/document.js";
import { markAt } from "squillo/timeline/marks.js";

/** @import {Timeline} from "squillo/timeline.js" */

const DRAG_PIXELS = 5;
const REACH_PIXELS = { mouse: 6, touch: 16 };

/** @param {HTMLElement} stage @param {Timeline} timeline */
export function followPointers(stage, timeline) {
  const { view, plot } = timeline;
  /** @type {Map<number, number>} The x of each pointer that is down. */
  const down = new Map();
  /** @type {{x: number, anchor_s: number | null, dragged: boolean} | null} */
  let press = null;

  /** @param {MouseEvent} event */
  function locate(event) {
    const box = stage.getBoundingClientRect();
    const x = event.clientX - box.left;
    const touch = event instanceof PointerEvent && event.pointerType === "touch";
    const reach_s = view.pixel_s * REACH_PIXELS[touch ? "touch" : "mouse"];
    const y = event.clientY - box.top;
    const row = plot.rowAt(y);
    const mark = row?.name === "Lesson" ? markAt(view, timeline.marks, x, y - row.top) : undefined;
    return { x, time_s: view.time(x), row: row?.name, mark, touch, reach_s };
  }

  /** The far end of the selection, if the pointer is on the near one. @param {MouseEvent} event */
  function oppositeEdge(event) {
    const { selection } = timeline;
    const { time_s, reach_s } = locate(event);
    if (selection && Math.abs(time_s - selection.end_s) < reach_s) return selection.start_s;
    if (selection && Math.abs(time_s - selection.start_s) < reach_s) return selection.end_s;
    return null;
  }

  /** @param {PointerEvent} event */
  function tap(event) {
    const { time_s, row, mark, reach_s } = locate(event);
    if (mark) return timeline.play(mark.start_s, mark.end_s);
    timeline.seek(time_s);
    if (row !== "Time") timeline.pickNote(spanAt(timeline.notes, time_s, reach_s));
  }

  stage.addEventListener("pointerdown", (event) => {
    const { x, time_s, row, touch } = locate(event);
    if (event.button !== 0 || x < view.left) return;
    stage.setPointerCapture(event.pointerId);
    down.set(event.pointerId, x);
    const anchor_s = oppositeEdge(event) ?? (touch && row !== "Time" ? null : time_s);
    press = down.size === 1 ? { x, anchor_s, dragged: false } : null;
  });

  stage.addEventListener("pointermove", (event) => {
    const { x, time_s, mark } = locate(event);
    const before = down.get(event.pointerId);
    if (before === undefined) {
      stage.classList.toggle("on-edge", oppositeEdge(event) !== null);
      stage.classList.toggle("on-mark", mark !== undefined);
      plot.canvas.title = mark?.label ?? "";
      return;
    }
    const other = [...down].find(([id]) => id !== event.pointerId)?.[1];
    if (other !== undefined) {
      const apart = (/** @type {number} */ from) => Math.max(Math.abs(from - other), 24);
      view.zoom(apart(x) / apart(before), view.time(other));
    } else if (press) {
      press.dragged ||= Math.abs(x - press.x) > DRAG_PIXELS;
      if (!press.dragged) return;
      if (press.anchor_s === null) view.show(view.start_s + (before - x) * view.pixel_s);
      else timeline.selectBetween(press.anchor_s, time_s);
    }
    down.set(event.pointerId, x);
  });

  for (const name of /** @type {const} */ (["pointerup", "pointercancel"])) {
    stage.addEventListener(name, (event) => {
      if (name === "pointerup" && press && !press.dragged) tap(event);
      down.delete(event.pointerId);
      press = null;
    });
  }

  stage.addEventListener("dblclick", (event) => timeline.selectPhrase(locate(event).time_s));

  stage.addEventListener(
    "wheel",
    (event) => {
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
      // A trackpad's pinch arrives as the wheel with Control held.
      if (event.ctrlKey || event.metaKey) {
        const turn = Math.max(-40, Math.min(40, event.deltaY * unit));
        view.zoom(Math.exp(-turn / 100), locate(event).time_s);
      } else if (sideways) {
        view.show(view.start_s + (event.deltaX || event.deltaY) * unit * view.pixel_s);
      } else {
        return;
      }
      event.preventDefault();
    },
    { passive: false },
  );
}
