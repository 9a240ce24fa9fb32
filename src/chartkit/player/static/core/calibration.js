// Delays, from tapping along. Taps to a click are late by the audio's delay plus the key's, and
// taps to a flash by the video's plus the key's. So the first shifts judging, and the difference
// between the two, in which the key cancels, shifts drawing.

export const BEAT_MS = 60_000 / 96;
export const TAPS = 32;

const EARLIEST_MS = -150; // delays are read from here to one beat later: wireless audio is slow
const STRAY_SIGMAS = 3;
const MIN_STRAY_MS = 20;
const MIN_KEPT_SHARE = 0.6;
/** The largest spread of each verdict. */
const STEADINESS = { "very steady": 15, steady: 30, loose: 50 };

/**
 * @typedef {object} Delays
 * @property {number | null} clickMs audio plus key: judging is this much later
 * @property {number | null} flashMs video plus key
 * @property {number} drawMs video minus audio: drawing is this much earlier
 */

/** @type {Delays} */
export const NO_DELAYS = { clickMs: null, flashMs: null, drawMs: 0 };

/** @param {number[]} values */
export function mean(values) {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** @param {number[]} values */
export function spread(values) {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}

/** @param {number[]} values */
function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/**
 * A time, moved by whole beats into the beat that starts at `fromMs`.
 * @param {number} timeMs
 * @param {number} fromMs
 */
export function fold(timeMs, fromMs = EARLIEST_MS) {
  return timeMs - Math.floor((timeMs - fromMs) / BEAT_MS) * BEAT_MS;
}

/**
 * How late the taps are. `steadiness` is null where they are too scattered to say.
 * @param {number[]} tapsMs measured from any one of the beats
 */
export function measure(tapsMs) {
  // The taps lie on a circle. Cut it opposite their mean, so that no cluster is split.
  const angles = tapsMs.map((tapMs) => (2 * Math.PI * tapMs) / BEAT_MS);
  const meanAngle = Math.atan2(mean(angles.map(Math.sin)), mean(angles.map(Math.cos)));
  const cutMs = fold((meanAngle * BEAT_MS) / (2 * Math.PI)) - BEAT_MS / 2;
  const latesMs = tapsMs.map((tapMs) => fold(tapMs, cutMs));

  const centreMs = median(latesMs);
  const sigmaMs = 1.4826 * median(latesMs.map((lateMs) => Math.abs(lateMs - centreMs)));
  const limitMs = Math.max(STRAY_SIGMAS * sigmaMs, MIN_STRAY_MS);
  const keptMs = latesMs.filter((lateMs) => Math.abs(lateMs - centreMs) <= limitMs);
  const spreadMs = spread(keptMs);
  const verdict = Object.entries(STEADINESS).find(([, mostMs]) => spreadMs <= mostMs);
  return {
    delayMs: mean(keptMs),
    spreadMs,
    strays: tapsMs.length - keptMs.length,
    steadiness: verdict && keptMs.length >= MIN_KEPT_SHARE * TAPS ? verdict[0] : null,
  };
}

/**
 * The delays after one more test.
 * @param {Delays} delays
 * @param {"click" | "flash" | "slider"} test
 * @param {number} resultMs
 * @returns {Delays}
 */
export function withResult(delays, test, resultMs) {
  if (test === "slider") return { ...delays, flashMs: null, drawMs: resultMs };
  const clickMs = test === "click" ? resultMs : delays.clickMs;
  const flashMs = test === "flash" ? resultMs : delays.flashMs;
  const drawMs = clickMs === null || flashMs === null ? delays.drawMs : flashMs - clickMs;
  return { clickMs, flashMs, drawMs };
}
