// What answers the player: bursts, verdicts, the combo and the count-in.

import { MISS, PERFECT, RULES, SPIRITS } from "../core/rules.js";
import {
  angleOf,
  BLUE,
  clamp,
  disc,
  GOLD,
  glowOf,
  label,
  line,
  pointIn,
  ring,
  scatter,
  stamp,
  TONE_RADIUS,
  TURN,
  tint,
  white,
} from "./paint.js";
import { EFFECT_WORDS } from "./spirits.js";

/**
 * @typedef {import("./paint.js").Pen} Pen
 * @typedef {import("../core/round.js").RoundEvent} RoundEvent
 */

/** @type {Record<string, number>} */
export const GRADE_HUES = { perfect: 48, great: 160, good: 265, miss: 350 };

const BURST_MS = 420;
const WORD_MS = 900;
const MOST_SHOWN = 32;
const SLANTED = { slanted: true };

export class Feedback {
  /** @type {{event: RoundEvent, bornMs: number}[]} */
  #shown = [];
  /** @type {import("../core/round.js").Round | null} */
  #round = null;

  /**
   * @param {Pen} pen
   * @param {import("./field.js").Scene} scene
   * @param {number} nowMs
   * @param {boolean} calm with reduced motion, things fade where they are
   */
  draw(pen, { round, count }, nowMs, calm) {
    const kept = this.#shown.filter(
      ({ bornMs }) => round === this.#round && nowMs - bornMs < WORD_MS,
    );
    const born = round.takeEvents().map((event) => ({ event, bornMs: nowMs }));
    this.#shown = [...kept, ...born].slice(-MOST_SHOWN);
    this.#round = round;
    for (const { event, bornMs } of this.#shown) drawEvent(pen, event, nowMs - bornMs, calm);

    const last = this.#shown.findLast(({ event }) => event.kind === "verdict");
    const ageMs = last ? nowMs - last.bornMs : Infinity;
    const pop = calm ? 1 : 1 + 0.18 * clamp(1 - ageMs / 120);
    if (count) {
      const size = calm ? 0.36 : 0.36 + 0.14 * (1 - count.age) ** 4;
      label(pen, String(count.number), [0, -0.58], size, white(1 - count.age ** 3), SLANTED);
    } else if (last?.event.kind === "verdict") {
      drawVerdict(pen, last.event, pop, clamp(3 - (3 * ageMs) / WORD_MS));
    }
    if (round.judge.combo >= 3) {
      label(pen, String(round.judge.combo), [0, 0.55], 0.17 * pop, white(0.95), SLANTED);
      label(pen, "C O M B O", [0, 0.665], 0.04, white(0.6), SLANTED);
    }
  }
}

/**
 * @param {Pen} pen
 * @param {import("../core/judge.js").Verdict} verdict
 * @param {number} pop
 * @param {number} alpha
 */
function drawVerdict(pen, { grade, errorMs }, pop, alpha) {
  const colour = tint(GRADE_HUES[grade.name], 70, alpha);
  label(pen, grade.name.toUpperCase(), [0, -0.58], 0.1 * pop, colour, SLANTED);
  if (grade !== PERFECT && errorMs !== null) {
    label(pen, errorMs < 0 ? "EARLY" : "LATE", [0, -0.49], 0.045, white(0.75 * alpha), SLANTED);
  }
}

/**
 * @param {Pen} pen
 * @param {RoundEvent} event
 * @param {number} ageMs
 * @param {boolean} calm
 */
function drawEvent(pen, event, ageMs, calm) {
  const age = clamp(ageMs / BURST_MS);
  /** @type {(text: string, centre: number[], colour: number) => void} */
  const word = (text, [x, y], hue) => {
    const share = ageMs / WORD_MS;
    const colour = tint(hue, 80, 1 - share ** 3);
    label(pen, text, [x, y - (calm ? 0 : 0.06 * share)], 0.062, colour, SLANTED);
  };
  if (event.kind === "verdict") {
    const { quadrant, hue, time_ms } = event.tone;
    if (event.grade === MISS) drawCross(pen, pointIn(quadrant), 1 - age);
    else
      drawBurst(
        pen,
        pointIn(quadrant),
        hue,
        age,
        calm,
        event.grade === PERFECT ? time_ms + angleOf(quadrant) : null,
      );
  } else if (event.kind === "pump") {
    const reach = 1 - (1 - ageMs / WORD_MS) ** 3;
    if (!calm) {
      ring(pen, [0, 0], 0.2 + 1.25 * reach, 0.12 * (1 - reach), tint(BLUE, 62, 0.6 * (1 - reach)));
      ring(pen, [0, 0], 0.2 + 0.9 * reach, 0.02, tint(BLUE, 85, 1 - reach));
    }
    word(`+${RULES.fansPerPump} FANS`, [0, -0.38], BLUE);
  } else {
    const { quadrant, along, across, hue } = event.spirit;
    const centre = pointIn(quadrant, along, across);
    drawBurst(pen, centre, hue, age, calm, event.kind === "worn" ? along : null);
    const above = [centre[0], centre[1] - 0.15];
    if (event.kind === "struck") word(EFFECT_WORDS[event.effect], above, hue);
    else if (event.kind === "worn") word(`+${SPIRITS.fans} FANS`, above, GOLD);
    else word("DRAINED", above, GRADE_HUES.miss);
  }
}

/**
 * @param {Pen} pen
 * @param {number[]} centre
 * @param {number} hue
 * @param {number} age 0 to 1
 * @param {boolean} calm
 * @param {number | null} sparkSeed null for no sparks
 */
function drawBurst(pen, centre, hue, age, calm, sparkSeed) {
  if (age >= 1) return;
  const reach = calm ? 0.2 : 1 - (1 - age) ** 3;
  pen.globalCompositeOperation = "lighter";
  stamp(pen, glowOf(hue), centre, 0.3, (1 - age) ** 2);
  ring(pen, centre, TONE_RADIUS + 0.12 * reach, 0.022 * (1 - age), tint(hue, 78, 1 - age));
  for (let spark = 0; sparkSeed !== null && !calm && spark < 10; spark++) {
    const angle = (TURN * (spark + scatter(sparkSeed + spark))) / 10;
    const out = TONE_RADIUS + (0.08 + 0.16 * scatter(sparkSeed - spark)) * reach;
    const place = [centre[0] + out * Math.cos(angle), centre[1] + out * Math.sin(angle)];
    disc(pen, place, 0.011 * (1 - age), tint(hue, 84));
  }
  pen.globalCompositeOperation = "source-over";
}

/**
 * @param {Pen} pen
 * @param {number[]} centre
 * @param {number} alpha
 */
function drawCross(pen, [x, y], alpha) {
  const colour = tint(GRADE_HUES.miss, 62, alpha);
  line(pen, [x - 0.05, y - 0.05], [x + 0.05, y + 0.05], 0.02, colour);
  line(pen, [x - 0.05, y + 0.05], [x + 0.05, y - 0.05], 0.02, colour);
}
