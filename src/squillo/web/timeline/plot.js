/** The timeline's canvas: stacks its rows, keeps up with size and theme, and draws on demand. */

import { el } from "squillo/dom.js";
import { toMidi } from "squillo/timeline/document.js";
import { drawLane, lanesOf } from "squillo/timeline/lanes.js";
import { drawMarks, marksHeight } from "squillo/timeline/marks.js";
import { Paint } from "squillo/timeline/paint.js";
import { drawKeys, drawNotes, drawPitch, drawRows } from "squillo/timeline/roll.js";
import { drawRuler } from "squillo/timeline/ruler.js";
import { clamp } from "squillo/timeline/view.js";

/** @import {Analysis} from "squillo/timeline/document.js" */
/** @import {Band} from "squillo/timeline/paint.js" */
/** @import {Spectrogram} from "squillo/timeline/spectrogram.js" */
/** @import {Timeline} from "squillo/timeline.js" */
/**
 * @typedef {object} Row
 * @property {string} name
 * @property {number} height
 * @property {(band: Band) => void} draw
 * @property {(band: Band) => void} [axis] Draws left of the plot, in place of the name.
 */

const GUTTER = 66;
const NARROW = 560;
// The roll and the spectrogram grow and shrink as the window is taller or shorter than this.
const SNUG_HEIGHT = 880;
/** @type {[number, number]} */
const SPARE_RANGE = [-120, 320];

export class Plot {
  canvas = el("canvas", { "aria-hidden": "true" });
  /** @type {(Row & Band)[]} */
  #rows = [];
  /** @type {Paint | undefined} */
  #paint;

  /** @param {Timeline} timeline @param {Analysis} analysis @param {Spectrogram} spectrogram */
  constructor(timeline, analysis, spectrogram) {
    this.timeline = timeline;
    this.spectrogram = spectrogram;
    this.lanes = lanesOf(analysis);
    this.midi = Float32Array.from(analysis.pitch?.hz ?? [], toMidi);
    // The keys follow the take's own tuning, as the names of its notes do.
    this.offset = toMidi(analysis.tuning?.a4_hz ?? 440) - 69;
    this.hop_s = analysis.pitch?.hop_s ?? 0.01;
  }

  /** Lay the rows out afresh, in the current colours. @param {number} width */
  layOut(width) {
    const { timeline, spectrogram } = this;
    const { view } = timeline;
    const paint = new Paint(this.canvas);
    view.left = GUTTER;
    view.width = Math.max(1, width - GUTTER);
    const spare = clamp(innerHeight - SNUG_HEIGHT, ...SPARE_RANGE);
    /** @type {Row[]} */
    const rows = [
      { name: "Time", height: 26, draw: (band) => drawRuler(paint, view, band) },
      {
        name: "Lesson",
        height: marksHeight(timeline.marks),
        draw: (band) => drawMarks(paint, view, band, timeline.marks),
      },
      {
        name: "Pitch",
        height: width < NARROW ? 220 : 260 + Math.round(0.7 * spare),
        axis: (band) => drawKeys(paint, view, band, this.offset),
        draw: (band) => {
          drawRows(paint, view, band, this.offset);
          drawNotes(paint, view, band, timeline.notes, timeline.note);
          drawPitch(paint, view, band, this.midi, this.hop_s);
        },
      },
      ...this.lanes.map((lane) => ({
        name: lane.name,
        height: 21,
        draw: (/** @type {Band} */ band) => drawLane(paint, view, band, lane),
      })),
      {
        name: "Spectrogram",
        height: width < NARROW ? 96 : 128 + Math.round(0.3 * spare),
        axis: (band) => spectrogram.drawAxis(paint, view, band),
        draw: (band) => spectrogram.draw(paint, view, band),
      },
    ];
    let top = 0;
    this.#rows = rows
      .filter((row) => row.height)
      .map((row) => {
        top += row.height;
        return { ...row, top: top - row.height };
      });
    paint.resize(width, top);
    this.#paint = paint;
  }

  /** @param {number} y */
  rowAt(y) {
    return this.#rows.find((row) => y < row.top + row.height);
  }

  draw() {
    const paint = this.#paint;
    if (!paint) return;
    const { context } = paint;
    const { left, width } = this.timeline.view;
    for (const row of this.#rows) {
      context.save();
      context.beginPath();
      context.rect(0, row.top, left + width, row.height);
      context.clip();
      paint.rect("surface", left, row.top, width, row.height);
      row.draw(row);
      paint.rect("surface", 0, row.top, left, row.height);
      if (row.axis) row.axis(row);
      else paint.text("muted", row.name, left - 6, row.top + row.height / 2 + 1, "right");
      paint.rect("line", left - 1, row.top, 1, row.height);
      if (row.top) paint.rect("line", 0, row.top, left + width, 1);
      context.restore();
    }
  }
}
