/** The spectrogram, made in tiles for the stretch on screen at the detail that it can show. */

import { BINS, SAMPLE_RATE, spectra, WINDOW } from "squillo/timeline/spectra.js";

/** @import {Band, Paint} from "squillo/timeline/paint.js" */
/** @import {Windows} from "squillo/timeline/spectra.js" */
/** @import {View} from "squillo/timeline/view.js" */
/**
 * @typedef {object} Tile
 * @property {number} start_s
 * @property {number} step_s
 * @property {Float32Array} levels_db
 * @property {HTMLCanvasElement} image
 * @property {number} [peak_db] The level that was painted brightest.
 */

const COLUMNS = 128;
const FINEST_STEP_S = 0.0025;
const KEPT_TILES = 96;
const RETRY_MS = 3000;
const RANGE_DB = 72;
const TOP_HZ = (BINS * SAMPLE_RATE) / WINDOW;
// Brightness rises with the level all the way, so the picture reads without colour vision.
const RAMP = [
  [16, 12, 28],
  [46, 24, 88],
  [124, 42, 128],
  [212, 76, 100],
  [250, 156, 92],
  [255, 246, 196],
];
const PIXELS = new Uint32Array(
  Uint8Array.from({ length: 4 * 256 }, (_, i) => {
    const at = ((i >> 2) / 256) * (RAMP.length - 1);
    const [from, to] = [RAMP[Math.floor(at)][i % 4], RAMP[Math.floor(at) + 1][i % 4]];
    return i % 4 === 3 ? 255 : from + (to - from) * (at % 1);
  }).buffer,
);

export class Spectrogram {
  /** @type {Map<string, Tile>} From the longest unseen to the last drawn. */
  #tiles = new Map();
  #loading = false;
  #problem = "";
  // The loudest level met so far, so that a quiet recording is as legible as a loud one.
  #peak_db = -70;

  /** @param {Windows} windows @param {() => void} onTile */
  constructor(windows, onTile) {
    this.windows = windows;
    this.onTile = onTile;
  }

  /** @param {Paint} paint @param {View} view @param {Band} band */
  draw(paint, view, band) {
    const { context } = paint;
    if (this.#problem) {
      paint.text("muted", this.#problem, view.left + 10, band.top + band.height / 2);
      return;
    }
    context.fillStyle = `rgb(${RAMP[0].join(" ")})`;
    context.fillRect(view.left, band.top, view.width, band.height);
    const level = Math.max(0, Math.ceil(Math.log2(view.pixel_s / FINEST_STEP_S)));
    const step_s = FINEST_STEP_S * 2 ** level;
    const tile_s = COLUMNS * step_s;
    for (let index = Math.floor(view.start_s / tile_s); index * tile_s < view.end_s; index++) {
      const key = `${level} ${index}`;
      const tile = this.#tiles.get(key);
      if (tile) {
        this.#tiles.delete(key);
        this.#tiles.set(key, tile);
      } else if (!this.#loading) {
        this.#load(key, index * tile_s, step_s);
      }
      for (const shown of tile ? [tile] : this.#standIns(level, index)) {
        this.#drawTile(context, view, band, shown, index * tile_s, (index + 1) * tile_s);
      }
    }
  }

  /** @param {Paint} paint @param {View} view @param {Band} band */
  drawAxis(paint, view, { top, height }) {
    for (let kHz = 1; kHz <= 4; kHz++) {
      const y = Math.round(top + height * (1 - (1000 * kHz) / TOP_HZ));
      paint.text("muted", `${kHz} kHz`, view.left - 9, y, "right");
      paint.rect("muted", view.left - 5, y, 5, 1);
    }
  }

  /** Tiles from other zooms that can fill in while one loads. @param {number} level @param {number} index */
  #standIns(level, index) {
    const coarser = [1, 2, 3, 4, 5, 6].map((up) => `${level + up} ${index >> up}`);
    const finer = [0, 1].map((half) => `${level - 1} ${2 * index + half}`);
    const found = (/** @type {string[]} */ keys) =>
      keys.flatMap((key) => this.#tiles.get(key) ?? []);
    return [...found(coarser).slice(0, 1), ...found(finer)];
  }

  /**
   * Draw the part of a tile that lies between two times.
   * @param {CanvasRenderingContext2D} context @param {View} view @param {Band} band
   * @param {Tile} tile @param {number} from_s @param {number} to_s
   */
  #drawTile(context, view, { top, height }, tile, from_s, to_s) {
    if (tile.peak_db !== this.#peak_db) this.#colour(tile);
    const first = Math.max(0, (from_s - tile.start_s) / tile.step_s);
    const last = Math.min(COLUMNS, (to_s - tile.start_s) / tile.step_s);
    const [left, right] = [first, last].map((column) =>
      Math.round(view.x(tile.start_s + column * tile.step_s)),
    );
    context.drawImage(tile.image, first, 0, last - first, BINS, left, top, right - left, height);
  }

  /** @param {Tile} tile */
  #colour(tile) {
    const picture = new ImageData(COLUMNS, BINS);
    const pixels = new Uint32Array(picture.data.buffer);
    for (let column = 0; column < COLUMNS; column++) {
      for (let bin = 0; bin < BINS; bin++) {
        const share = 1 + (tile.levels_db[column * BINS + bin] - this.#peak_db) / RANGE_DB;
        const shade = Math.min(255, Math.max(0, Math.floor(256 * share)));
        pixels[(BINS - 1 - bin) * COLUMNS + column] = PIXELS[shade];
      }
    }
    tile.image.getContext("2d")?.putImageData(picture, 0, 0);
    tile.peak_db = this.#peak_db;
  }

  /**
   * Make one tile. The redraw that follows asks for the next, if it is still on screen by then.
   * @param {string} key @param {number} start_s @param {number} step_s
   */
  async #load(key, start_s, step_s) {
    this.#loading = true;
    try {
      const levels_db = spectra(await this.windows(start_s + step_s / 2, step_s, COLUMNS));
      const peak_db = levels_db.reduce((a, b) => Math.max(a, b));
      this.#peak_db = Math.max(this.#peak_db, 6 * Math.round(peak_db / 6));
      const size = { width: COLUMNS, height: BINS };
      const image = Object.assign(document.createElement("canvas"), size);
      this.#tiles.set(key, { start_s, step_s, levels_db, image });
      const [oldest] = this.#tiles.keys();
      if (this.#tiles.size > KEPT_TILES) this.#tiles.delete(oldest);
    } catch (error) {
      this.#problem =
        error instanceof RangeError ? error.message : "The spectrogram could not be loaded.";
      setTimeout(() => {
        this.#problem = "";
      }, RETRY_MS);
    }
    this.#loading = false;
    this.onTile();
  }
}
