// Notes as hues, and what the interval between two of them does to a spirit.

/** @typedef {"heal" | "none" | "stop" | "haste" | "slow" | "retune"} Effect */

/**
 * By hue distance, in steps of 30 degrees.
 * @type {Effect[]}
 */
const EFFECTS = ["heal", "none", "stop", "haste", "slow", "retune", "retune"];

/** The circle of fifths, from hue 0 in steps of 30 degrees. */
const NOTE_NAMES = ["D♭", "A♭", "E♭", "B♭", "F", "C", "G", "D", "A", "E", "B", "F♯"];

/** @param {number} hue */
export function noteName(hue) {
  return NOTE_NAMES[Math.round(hue / 30) % 12];
}

/**
 * @param {number} waveHue
 * @param {number} spiritHue
 */
export function effectOf(waveHue, spiritHue) {
  const apart = Math.abs(waveHue - spiritHue);
  return EFFECTS[Math.round(Math.min(apart, 360 - apart) / 30)];
}
