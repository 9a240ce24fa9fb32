// The chart playing itself in silence beside the menu, to show what the game is.

import { Round } from "./core/round.js";
import { lastToneMs } from "./core/track.js";

const MARGIN_MS = 400;

export class Demo {
  #track;
  #options;
  #endMs;
  /** @type {{round: Round, shiftMs: number} | null} */
  #lap = null;

  /**
   * @param {import("./core/track.js").Track} track
   * @param {boolean} spirits
   */
  constructor(track, spirits) {
    const fromMs = track.tones[track.tones.length >> 2]?.time_ms ?? 0; // past the intro
    this.#track = track;
    this.#options = { fromMs, spirits, autoplay: true };
    this.#endMs = lastToneMs(track) + MARGIN_MS;
  }

  /**
   * @param {number} nowMs
   * @returns {import("./draw/field.js").Scene}
   */
  frame(nowMs) {
    if (!this.#lap || nowMs + this.#lap.shiftMs > this.#endMs) {
      const shiftMs = this.#options.fromMs - MARGIN_MS - nowMs;
      this.#lap = { round: new Round(this.#track, this.#options), shiftMs };
    }
    const { round, shiftMs } = this.#lap;
    round.advance(nowMs + shiftMs);
    return { round, timeMs: nowMs + shiftMs, count: null };
  }
}
