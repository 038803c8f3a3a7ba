/** Playback of a take: a span once or in a loop, at any speed with the pitch kept. */

/** @import {Span} from "squillo/timeline/document.js" */

// The element's own timeupdate comes only four times a second: too late for the end of a note.
const WATCH_MS = 10;

export class Player {
  audio = new Audio();
  looping = false;
  /** @type {Span | null} Where to stop, or to go round. */
  span = null;
  problem = "";
  #watch = 0;

  /** @param {string} audioUrl @param {() => void} onChange */
  constructor(audioUrl, onChange) {
    const { audio } = this;
    this.onChange = onChange;
    audio.preload = "auto";
    audio.preservesPitch = true;
    audio.src = audioUrl;
    audio.addEventListener("play", () => {
      clearInterval(this.#watch);
      this.#watch = setInterval(() => this.#keepToSpan(), WATCH_MS);
    });
    audio.addEventListener("pause", () => clearInterval(this.#watch));
    audio.addEventListener("ended", () => {
      if (this.looping) this.play(this.span?.start_s ?? 0, this.span);
    });
    audio.addEventListener("error", () => {
      this.problem = "The audio could not be played.";
      audio.pause();
    });
    for (const name of ["play", "pause", "seeked", "error", "loadstart", "canplay"]) {
      audio.addEventListener(name, onChange);
    }
  }

  get time_s() {
    return this.audio.currentTime;
  }

  get playing() {
    return !this.audio.paused;
  }

  /** Whether play was pressed on audio that hasn't arrived yet. */
  get waiting() {
    return this.playing && this.audio.readyState === HTMLMediaElement.HAVE_NOTHING;
  }

  /** @param {number} time_s */
  seek(time_s) {
    this.audio.currentTime = time_s;
    this.onChange();
  }

  /** @param {number} from_s @param {Span | null} span */
  play(from_s, span) {
    this.span = span;
    if (from_s !== this.time_s) this.seek(from_s);
    // A pause before the start rejects this promise, and a real failure fires "error".
    this.audio.play().catch(this.onChange);
  }

  /** @param {number} speed */
  setSpeed(speed) {
    // The default is what outlasts a change of source.
    this.audio.defaultPlaybackRate = speed;
    this.audio.playbackRate = speed;
  }

  /** Go on from the same moment in other audio of the same take. @param {string} audioUrl */
  setSource(audioUrl) {
    const { time_s, playing } = this;
    this.problem = "";
    this.audio.src = audioUrl;
    this.seek(time_s);
    if (playing) this.play(time_s, this.span);
  }

  /** Stop, and let go of the audio. */
  release() {
    this.audio.pause();
    this.audio.removeAttribute("src");
    this.audio.load();
  }

  #keepToSpan() {
    const { span } = this;
    if (!span || this.time_s < span.end_s) return;
    if (this.looping) this.seek(span.start_s);
    else this.audio.pause();
  }
}
