/** From windows of audio to spectra in decibels. */

/**
 * Gives `count` windows of WINDOW samples at SAMPLE_RATE, end to end. Window i is centred on
 * start_s + i * step_s. Only these are ever read, so the cost is the same at every zoom.
 * @typedef {(start_s: number, step_s: number, count: number) => Promise<Float32Array>} Windows
 */

export const SAMPLE_RATE = 12_000;
// 43 ms parts a bass's harmonics and still shows the swing of a vibrato.
export const WINDOW = 512;
// Up to 5 kHz, which leaves the singer's formant in the middle.
export const BINS = 214;
// Decoding holds the whole recording in memory: 20 minutes of stereo take about 460 MB.
const LONGEST_DECODED_S = 20 * 60;

const table = (/** @type {(i: number) => number} */ value) =>
  Float32Array.from({ length: WINDOW }, (_, i) => value(i));
const COSINE = table((i) => Math.cos((2 * Math.PI * i) / WINDOW));
const SINE = table((i) => Math.sin((2 * Math.PI * i) / WINDOW));
// Scaled so that a full-scale sine peaks at 0 dB.
const HANN = table((i) => ((1 - COSINE[i]) * 2) / WINDOW);
const REVERSED = new Uint16Array(WINDOW);
for (let i = 1; i < WINDOW; i++) REVERSED[i] = (REVERSED[i >> 1] >> 1) | (i & 1 ? WINDOW >> 1 : 0);

/**
 * @param {Float32Array} windows
 * @returns {Float32Array} BINS levels in dBFS for each window, end to end.
 */
export function spectra(windows) {
  const count = windows.length / WINDOW;
  const levels_db = new Float32Array(count * BINS);
  const real = new Float32Array(WINDOW);
  const imaginary = new Float32Array(WINDOW);
  for (let column = 0; column < count; column++) {
    for (let i = 0; i < WINDOW; i++) real[REVERSED[i]] = windows[column * WINDOW + i] * HANN[i];
    imaginary.fill(0);
    for (let half = 1; half < WINDOW; half *= 2) {
      for (let k = 0; k < half; k++) {
        const turn = (k * WINDOW) / (2 * half);
        for (let a = k; a < WINDOW; a += 2 * half) {
          const b = a + half;
          const re = real[b] * COSINE[turn] + imaginary[b] * SINE[turn];
          const im = imaginary[b] * COSINE[turn] - real[b] * SINE[turn];
          real[b] = real[a] - re;
          imaginary[b] = imaginary[a] - im;
          real[a] += re;
          imaginary[a] += im;
        }
      }
    }
    for (let bin = 0; bin < BINS; bin++) {
      const power = real[bin] * real[bin] + imaginary[bin] * imaginary[bin];
      levels_db[column * BINS + bin] = 10 * Math.log10(power + 1e-16);
    }
  }
  return levels_db;
}

/**
 * Read windows from audio that the browser decodes itself, for a page with no server behind it.
 * @param {string} audioUrl
 * @param {number} duration_s
 * @returns {Windows}
 */
export function decodedWindows(audioUrl, duration_s) {
  /** @type {Promise<Float32Array> | undefined} */
  let decoded;
  async function decode() {
    if (duration_s > LONGEST_DECODED_S) {
      throw new RangeError("Open a take this long in the studio to see its spectrogram.");
    }
    const bytes = await (await fetch(audioUrl)).arrayBuffer();
    const audio = await new OfflineAudioContext(1, 1, SAMPLE_RATE).decodeAudioData(bytes);
    return audio.getChannelData(0);
  }
  return async (start_s, step_s, count) => {
    decoded ??= decode();
    const samples = await decoded;
    const windows = new Float32Array(count * WINDOW);
    for (let i = 0; i < count; i++) {
      const from = Math.round((start_s + i * step_s) * SAMPLE_RATE) - WINDOW / 2;
      const early = Math.max(0, -from);
      windows.set(samples.subarray(from + early, from + WINDOW), i * WINDOW + early);
    }
    return windows;
  };
}
