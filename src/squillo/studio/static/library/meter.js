/** The level meter, with its verdict in words. */

import { find } from "studio/frame.js";

const FLOOR_DB = -60;
const FALL_DB_PER_S = 30;
// A verdict goes by the loudest moment of this long, so that it doesn't flicker with each breath.
const MEMORY_MS = 2500;
/** @type {[number, string, string][]} From which peak, the kind, and the words. */
const VERDICTS = [
  [-1, "loud", "Too loud: step back"],
  [-36, "good", "Good level"],
  [FLOOR_DB, "quiet", "Quiet: come closer"],
  [-Infinity, "quiet", "No sound yet"],
];

export class Meter {
  #panel = find("div", "level");
  #meter = find("div", "meter");
  #verdict = find("span", "level-verdict");
  #shown = { level_db: FLOOR_DB, at_ms: 0 };
  #loudest = { level_db: -Infinity, at_ms: 0 };

  /** @param {number} level_db @param {number} at_ms */
  show(level_db, at_ms) {
    const fallen_db = this.#shown.level_db - (FALL_DB_PER_S * (at_ms - this.#shown.at_ms)) / 1000;
    this.#shown = { level_db: Math.min(0, Math.max(level_db, fallen_db, FLOOR_DB)), at_ms };
    if (level_db >= this.#loudest.level_db || at_ms - this.#loudest.at_ms > MEMORY_MS) {
      this.#loudest = { level_db, at_ms };
    }
    const [, kind, words] = VERDICTS.find(([from]) => this.#loudest.level_db > from) ?? VERDICTS[3];
    this.#meter.style.setProperty("--share", String(1 - this.#shown.level_db / FLOOR_DB));
    this.#meter.setAttribute("aria-valuenow", this.#shown.level_db.toFixed(0));
    this.#meter.setAttribute("aria-valuetext", words);
    this.#panel.dataset.level = kind;
    this.#verdict.textContent = words;
  }
}
