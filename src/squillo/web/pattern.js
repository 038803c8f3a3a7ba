/** Plays an exercise's note pattern on a soft, organ-like tone. */

/**
 * @typedef {object} PatternNote
 * @property {number} start_s
 * @property {number} end_s
 * @property {number} midi
 * @property {boolean} [glide] Slide here from the note before, over this note's whole length.
 */

// Overtones keep a bass's notes audible on a phone's loudspeaker.
const HARMONICS = [0, 1, 0.5, 0.3, 0.16, 0.08, 0.04];
const LEVEL = 0.25;
const FADE_S = 0.012;
const GAP_S = 0.05;
const LEAD_S = 0.08;
// Time to breathe between repeats.
const REST_S = 1.2;

/**
 * Schedule a pattern on any audio context, once for each shift in semitones.
 * @param {BaseAudioContext} context
 * @param {PatternNote[]} notes
 * @param {number[]} shifts
 * @param {number} start_s On the context's clock.
 */
export function schedulePattern(context, notes, shifts, start_s) {
  const periodicWave = new PeriodicWave(context, { imag: HARMONICS });
  const tone = new OscillatorNode(context, { periodicWave, frequency: 440 });
  const gain = new GainNode(context, { gain: 0 });
  tone.connect(gain).connect(context.destination);
  const period_s = (notes.at(-1)?.end_s ?? 0) + REST_S;
  const onsets = shifts.flatMap((shift, repeat) => {
    const cents = (/** @type {PatternNote} */ note) => 100 * (note.midi + shift - 69);
    return notes.map((note, index) => {
      const [from_s, to_s] = [note.start_s, note.end_s].map((t) => start_s + repeat * period_s + t);
      const before = note.glide && notes[index - 1];
      tone.detune.setValueAtTime(cents(before || note), from_s);
      if (before) tone.detune.linearRampToValueAtTime(cents(note), to_s);
      gain.gain.setTargetAtTime(LEVEL, from_s, FADE_S);
      if (!notes[index + 1]?.glide) {
        gain.gain.setTargetAtTime(0, Math.max(from_s, to_s - GAP_S), FADE_S);
      }
      return { time_s: from_s, index, shift };
    });
  });
  tone.start(start_s);
  tone.stop(start_s + shifts.length * period_s - REST_S + GAP_S);
  return { tone, gain, onsets };
}

/** @type {AudioContext | undefined} */
let speakers;
let stopCurrent = () => {};

/** Stop whichever pattern is playing. */
export function stopPattern() {
  stopCurrent();
}

/**
 * Play a pattern, stopping any other. Browsers allow this only after a click or a key press.
 * @param {PatternNote[]} notes
 * @param {{shifts?: number[], onNote?: (index: number, shift: number) => void}} [options]
 * @returns {{stop: () => void, done: Promise<void>}}
 */
export function playPattern(notes, { shifts = [0], onNote } = {}) {
  stopPattern();
  speakers ??= new AudioContext();
  const context = speakers;
  context.resume();
  const now_s = context.currentTime;
  const { tone, gain, onsets } = schedulePattern(context, notes, shifts, now_s + LEAD_S);
  const timers = onsets.map(({ time_s, index, shift }) =>
    setTimeout(() => onNote?.(index, shift), 1000 * (time_s - now_s)),
  );
  const stop = () => {
    timers.forEach(clearTimeout);
    gain.gain.cancelScheduledValues(context.currentTime);
    gain.gain.setTargetAtTime(0, context.currentTime, FADE_S);
    tone.stop(context.currentTime + GAP_S);
  };
  stopCurrent = stop;
  return { stop, done: new Promise((resolve) => tone.addEventListener("ended", () => resolve())) };
}
