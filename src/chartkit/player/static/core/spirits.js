// The spirits mode. A place is given within a quadrant, in lanes: `along` runs from 0 at the
// collector to 1 at the corner, and `across` is the distance from the diagonal.

import { effectOf } from "./colour.js";
import { SPIRITS } from "./rules.js";

/**
 * @typedef {{along: number, across: number}} Place
 *
 * @typedef {object} Body
 * @property {number} quadrant
 * @property {number} hue
 * @property {number} health
 * @property {number} fullHealth
 * @property {number} phase where in its swaying it starts
 * @property {number} pace its speed until `paceUntilMs`, where 1 is normal
 * @property {number} paceUntilMs
 * @typedef {Place & Body} Spirit
 *
 * @typedef {{hue: number, along: number, passed: Set<Spirit>}} Wave it runs down all four lanes
 *
 * @typedef {{kind: "worn" | "arrived", spirit: Spirit}
 *   | {kind: "struck", spirit: Spirit, effect: import("./colour.js").Effect, strength: number}
 * } SpiritEvent
 */

const STEP_MS = 10; // fixed, so that the frame rate changes nothing
const PUMP_ALONG = -0.3;

/**
 * The least distance from the origin of a point that moves in a line during a step, or null if it
 * is still closing in at the end. The whole line counts, so no speed can jump over the origin.
 * @param {Place} from
 * @param {Place} to
 */
export function closestApproach(from, to) {
  const [along, across] = [to.along - from.along, to.across - from.across];
  const share = -(from.along * along + from.across * across) / (along ** 2 + across ** 2) || 0;
  if (share >= 1) return null;
  const reached = Math.max(share, 0);
  return Math.hypot(from.along + along * reached, from.across + across * reached);
}

export class Spirits {
  /** @type {Spirit[]} */
  alive = [];
  /** @type {Wave[]} */
  waves = [];
  /** Which of the palette's colours the next wave has. */
  colour = 0;
  #track;
  #onEvent;
  #rules;
  #timeMs;
  #nextTone = 0;
  #nextSpiritMs = -Infinity;
  #chargedMs = -Infinity;

  /**
   * @param {import("./track.js").Track} track
   * @param {number} timeMs
   * @param {(event: SpiritEvent) => void} onEvent
   */
  constructor(track, timeMs, onEvent, rules = SPIRITS) {
    this.#track = track;
    this.#timeMs = Math.floor(timeMs / STEP_MS) * STEP_MS;
    this.#onEvent = onEvent;
    this.#rules = rules;
  }

  get hue() {
    return this.#track.palette[this.colour];
  }

  /** @param {number} steps */
  stepColour(steps) {
    const { length } = this.#track.palette;
    this.colour = (((this.colour + steps) % length) + length) % length;
  }

  sendWave() {
    if (this.#timeMs < this.#chargedMs) return;
    this.#chargedMs = this.#timeMs + this.#rules.rechargeMs;
    this.waves.push({ hue: this.hue, along: PUMP_ALONG, passed: new Set() });
  }

  /**
   * A tone was collected.
   * @param {number} quadrant
   */
  wear(quadrant) {
    for (const spirit of this.alive) if (spirit.quadrant === quadrant) spirit.health--;
    this.#remove("worn", (spirit) => spirit.health <= 0);
  }

  /** @param {number} timeMs */
  advance(timeMs) {
    while (this.#timeMs + STEP_MS <= timeMs) {
      this.#timeMs += STEP_MS;
      this.#summon();
      const waveStep = (this.#rules.waveLanesPerS * STEP_MS) / 1000;
      for (const spirit of this.alive) this.#drift(spirit, waveStep);
      for (const wave of this.waves) wave.along += waveStep;
      this.waves = this.waves.filter((wave) => wave.along < 1 + this.#rules.waveReach);
      this.#remove("arrived", (spirit) => spirit.along <= 0);
    }
  }

  /** A spirit comes with a tone, and takes its quadrant and its note. */
  #summon() {
    const { tones } = this.#track;
    while (tones[this.#nextTone]?.time_ms <= this.#timeMs) {
      const { quadrant, hue, time_ms } = tones[this.#nextTone++];
      if (time_ms < this.#nextSpiritMs) continue;
      let health = 0;
      for (let at = this.#nextTone; tones[at]?.time_ms <= time_ms + this.#rules.healthMs; at++) {
        if (tones[at].quadrant === quadrant) health++;
      }
      if (health < this.#rules.minHealth) continue;
      this.#nextSpiritMs = time_ms + this.#rules.everyMs;
      const body = { quadrant, hue, health, fullHealth: health, phase: this.#nextTone };
      this.alive.push({ ...body, along: 1, across: 0, pace: 1, paceUntilMs: -Infinity });
    }
  }

  /**
   * @param {Spirit} spirit
   * @param {number} waveStep how far the waves move meanwhile
   */
  #drift(spirit, waveStep) {
    const { along, across } = spirit;
    const pace = this.#timeMs <= spirit.paceUntilMs ? spirit.pace : 1;
    spirit.along -= (pace * STEP_MS) / this.#rules.approachMs;
    const turn = Math.PI * spirit.along;
    spirit.across = this.#rules.sway * Math.sin(turn) * Math.sin(spirit.phase + 3 * turn);
    for (const wave of this.waves) {
      if (wave.passed.has(spirit)) continue;
      const distance = closestApproach(
        { along: along - wave.along, across },
        { along: spirit.along - wave.along - waveStep, across: spirit.across },
      );
      if (distance === null) continue;
      wave.passed.add(spirit);
      const strength = 1 - distance / this.#rules.waveReach;
      if (strength > 0) this.#strike(spirit, wave.hue, strength);
    }
  }

  /**
   * @param {Spirit} spirit
   * @param {number} hue
   * @param {number} strength 1 dead centre, 0 at the edge of the wave's reach
   */
  #strike(spirit, hue, strength) {
    const effect = effectOf(hue, spirit.hue);
    if (effect === "heal") {
      spirit.health += Math.round((spirit.fullHealth - spirit.health) * strength);
    } else if (effect === "retune") {
      const { palette } = this.#track;
      spirit.hue = palette[(palette.indexOf(spirit.hue) + 1) % palette.length];
    } else if (effect !== "none") {
      spirit.pace = this.#rules[effect].pace;
      spirit.paceUntilMs = this.#timeMs + this.#rules[effect].forMs * strength;
    }
    this.#onEvent({ kind: "struck", spirit, effect, strength });
  }

  /**
   * @param {"worn" | "arrived"} kind
   * @param {(spirit: Spirit) => boolean} isGone
   */
  #remove(kind, isGone) {
    for (const spirit of this.alive.filter(isGone)) {
      this.alive.splice(this.alive.indexOf(spirit), 1);
      this.#onEvent({ kind, spirit });
    }
  }
}
