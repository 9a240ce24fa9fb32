// Judging and scoring. The result depends on the times of presses alone, not on the frame rate.

import { GRADES, MISS, PERFECT, QUADRANTS, RANKS, RULES } from "./rules.js";
import { spanFrom, x2Spans } from "./track.js";

/**
 * @typedef {import("./track.js").Tone} Tone
 * @typedef {import("./rules.js").Grade} Grade
 * @typedef {{tone: Tone, grade: Grade, errorMs: number | null}} Verdict late is positive
 * @typedef {{tone: Tone, caught: boolean, ticks: number}} Hold
 */

export class Judge {
  points = 0;
  fans = 0;
  volume = 0;
  combo = 0;
  bestCombo = 0;
  /** How often each of GRADES was given. */
  counts = GRADES.map(() => 0);
  /** @type {number[]} */
  errorsMs = [];
  /** Which quadrants are being pressed. */
  down = QUADRANTS.map(() => false);
  /** @type {Set<Tone>} */
  judged = new Set();
  /**
   * The holds whose heads are judged and whose ends are still to come.
   * @type {Hold[]}
   */
  holds = [];
  #lanes;
  #onVerdict;

  /**
   * @param {import("./track.js").Track} track
   * @param {(verdict: Verdict) => void} [onVerdict]
   */
  constructor(track, onVerdict = () => {}) {
    this.x2 = x2Spans(track);
    this.#onVerdict = onVerdict;
    this.#lanes = QUADRANTS.map((quadrant) => ({
      tones: track.tones.filter((tone) => tone.quadrant === quadrant),
      next: 0,
    }));
  }

  get isFull() {
    return this.volume >= RULES.fullVolume;
  }

  /** The final score: fans count at the end. */
  get total() {
    return this.points + this.fans * RULES.pointsPerFan;
  }

  /** The share of the possible points that the timing earned, X2 and holds aside. */
  get accuracy() {
    const earned = GRADES.reduce((sum, grade, at) => sum + grade.points * this.counts[at], 0);
    return this.judged.size ? earned / (PERFECT.points * this.judged.size) : 1;
  }

  get rank() {
    return Object.entries(RANKS).filter(([, least]) => this.accuracy >= least)[0][0];
  }

  /** @param {Tone} tone */
  isDoubled({ quadrant, time_ms }) {
    return (spanFrom(this.x2[quadrant], time_ms)?.start_ms ?? Infinity) <= time_ms;
  }

  /**
   * Let time pass: tones that have gone by are missed, and holds score.
   * @param {number} timeMs
   */
  advance(timeMs) {
    for (const lane of this.#lanes) {
      while (lane.tones[lane.next]?.time_ms + MISS.withinMs < timeMs) {
        const tone = lane.tones[lane.next++];
        if (!this.judged.has(tone)) this.#give({ tone, grade: MISS, errorMs: null });
      }
    }
    this.holds = this.holds.filter((hold) => this.#runHold(hold, timeMs));
  }

  /**
   * A press takes the nearest tone of its quadrant, if one is near enough.
   * @param {number} quadrant
   * @param {number} timeMs
   */
  press(quadrant, timeMs) {
    this.advance(timeMs);
    this.down[quadrant] = true;
    const { tones, next } = this.#lanes[quadrant];
    let [nearest, errorMs] = [-1, Infinity];
    for (let at = next; tones[at]?.time_ms - MISS.withinMs <= timeMs; at++) {
      const offMs = timeMs - tones[at].time_ms;
      if (!this.judged.has(tones[at]) && Math.abs(offMs) < Math.abs(errorMs)) {
        [nearest, errorMs] = [at, offMs];
      }
    }
    const grade = GRADES.find(({ withinMs }) => Math.abs(errorMs) <= withinMs);
    if (grade) this.#give({ tone: tones[nearest], grade, errorMs });
  }

  /**
   * @param {number} quadrant
   * @param {number} timeMs
   */
  release(quadrant, timeMs) {
    this.advance(timeMs);
    this.holds = this.holds.filter((hold) => {
      const { tone } = hold;
      const ending = tone.time_ms + tone.hold_ms - timeMs <= RULES.holdGraceMs;
      return tone.quadrant === quadrant && ending ? this.#runHold(hold, Infinity) : true;
    });
    this.down[quadrant] = false;
  }

  /** Turn a full gauge into fans, and say whether it was full. */
  pump() {
    if (!this.isFull) return false;
    this.volume = 0;
    this.fans += RULES.fansPerPump;
    return true;
  }

  /** @param {Verdict} verdict */
  #give(verdict) {
    const { tone, grade, errorMs } = verdict;
    const caught = grade !== MISS;
    this.judged.add(tone);
    this.counts[GRADES.indexOf(grade)]++;
    this.#score(tone, grade.points);
    this.volume = Math.min(this.volume + grade.volume, RULES.fullVolume);
    this.combo = caught ? this.combo + 1 : 0;
    this.bestCombo = Math.max(this.bestCombo, this.combo);
    if (caught && errorMs !== null) this.errorsMs.push(errorMs);
    if (tone.hold_ms > 0) this.holds.push({ tone, caught, ticks: 0 });
    this.#onVerdict(verdict);
  }

  /**
   * Score a hold's ticks up to a time, and say whether it goes on.
   * @param {Hold} hold
   * @param {number} timeMs
   */
  #runHold(hold, timeMs) {
    const { tone } = hold;
    const goesOn = timeMs < tone.time_ms + tone.hold_ms;
    const ticks = Math.floor((goesOn ? timeMs - tone.time_ms : tone.hold_ms) / RULES.holdTickMs);
    if (ticks > hold.ticks) {
      if (hold.caught && this.down[tone.quadrant]) {
        this.#score(tone, (ticks - hold.ticks) * RULES.holdTickPoints);
      }
      hold.ticks = ticks;
    }
    return goesOn;
  }

  /**
   * @param {Tone} tone
   * @param {number} points
   */
  #score(tone, points) {
    this.points += this.isDoubled(tone) ? points * RULES.x2Factor : points;
  }
}
