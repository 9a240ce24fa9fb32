// One go at a track: the judge, the spirits and autoplay, moved on together.

import { Judge } from "./judge.js";
import { MISS, QUADRANTS, SPIRITS } from "./rules.js";
import { Spirits } from "./spirits.js";
import { mainBpm } from "./track.js";

/**
 * What there is to show.
 * @typedef {({kind: "verdict"} & import("./judge.js").Verdict)
 *   | {kind: "pump"}
 *   | import("./spirits.js").SpiritEvent
 * } RoundEvent
 */

const AUTOPLAY_TAP_MS = 60;

/**
 * The presses and releases of a flawless player, in order.
 * @param {import("./track.js").Tone[]} tones
 */
function flawlessMoves(tones) {
  const moves = tones.flatMap(({ time_ms, hold_ms, quadrant }) => [
    { timeMs: time_ms, quadrant, fingers: 1 },
    { timeMs: time_ms + Math.max(hold_ms, AUTOPLAY_TAP_MS), quadrant, fingers: -1 },
  ]);
  return moves.sort((a, b) => a.timeMs - b.timeMs);
}

export class Round {
  /** @type {RoundEvent[]} */
  #events = [];
  #moves;
  #nextMove = 0;
  #fingers = QUADRANTS.map(() => 0);

  /**
   * @param {import("./track.js").Track} track
   * @param {{fromMs?: number, autoplay?: boolean, spirits?: boolean}} [options]
   */
  constructor(track, { fromMs = -Infinity, autoplay = false, spirits = false } = {}) {
    const tones = track.tones.filter((tone) => tone.time_ms >= fromMs);
    this.track = { ...track, tones };
    this.mainBpm = mainBpm(track);
    this.autoplay = autoplay;
    this.#moves = autoplay ? flawlessMoves(tones) : [];
    this.judge = new Judge(this.track, (verdict) => this.#onVerdict(verdict));
    const startMs = Math.max(fromMs, Math.min(0, tones[0]?.time_ms ?? 0));
    this.spirits = spirits ? new Spirits(this.track, startMs, (it) => this.#onSpirit(it)) : null;
  }

  /** @param {number} timeMs */
  advance(timeMs) {
    while (this.#moves[this.#nextMove]?.timeMs <= timeMs) {
      const move = this.#moves[this.#nextMove++];
      this.touch(move.quadrant, move.fingers, move.timeMs);
      if (this.judge.isFull) this.pump(move.timeMs);
    }
    this.spirits?.advance(timeMs);
    this.judge.advance(timeMs);
  }

  /**
   * A finger comes down on a quadrant (1) or leaves it (-1). It is held until the last has left.
   * @param {number} quadrant
   * @param {number} fingers
   * @param {number} timeMs
   */
  touch(quadrant, fingers, timeMs) {
    this.spirits?.advance(timeMs);
    this.#fingers[quadrant] = Math.max(this.#fingers[quadrant] + fingers, 0);
    if (fingers > 0) this.judge.press(quadrant, timeMs);
    else if (!this.#fingers[quadrant]) this.judge.release(quadrant, timeMs);
  }

  /** @param {number} timeMs */
  pump(timeMs) {
    this.spirits?.advance(timeMs);
    this.spirits?.sendWave();
    if (this.judge.pump()) this.#events.push({ kind: "pump" });
  }

  /** What has happened since the last call. */
  takeEvents() {
    return this.#events.splice(0);
  }

  /** @param {import("./judge.js").Verdict} verdict */
  #onVerdict(verdict) {
    this.#events.push({ kind: "verdict", ...verdict });
    if (verdict.grade !== MISS) this.spirits?.wear(verdict.tone.quadrant);
  }

  /** @param {import("./spirits.js").SpiritEvent} event */
  #onSpirit(event) {
    const { judge } = this;
    if (event.kind === "worn") judge.fans += SPIRITS.fans;
    if (event.kind === "arrived") judge.volume = Math.max(judge.volume - SPIRITS.drainVolume, 0);
    this.#events.push(event);
  }
}
