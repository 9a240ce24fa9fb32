// Spirits and waves. Each spirit names its note and what the current colour would do to it, so the
// mode can be played without telling colours apart.

import { effectOf, noteName } from "../core/colour.js";
import { QUADRANTS, SPIRITS } from "../core/rules.js";
import {
  angleOf,
  COLLECTOR_RADIUS,
  clamp,
  disc,
  glowOf,
  LANE_LENGTH,
  label,
  pointIn,
  ring,
  shaded,
  spritesOf,
  stamp,
  TURN,
  tint,
  white,
} from "./paint.js";

/** @type {Record<import("../core/colour.js").Effect, string>} */
export const EFFECT_WORDS = {
  heal: "HEAL",
  none: "",
  stop: "STOP",
  haste: "FASTER",
  slow: "SLOW",
  retune: "RETUNE",
};

const ghostOf = spritesOf((pen, hue) => {
  stamp(pen, glowOf(hue), [0, 0], 1, 0.7);
  pen.beginPath();
  pen.arc(0, -0.1, 0.46, TURN / 2, 0);
  pen.lineTo(0.46, 0.52);
  for (const x of [0.46, 0.153, -0.153]) pen.quadraticCurveTo(x - 0.153, 0.22, x - 0.307, 0.52);
  pen.fillStyle = shaded(pen.createLinearGradient(0, -0.6, 0, 0.6), {
    0: tint(hue, 88),
    1: tint(hue, 66),
  });
  pen.fill();
  for (const x of [-0.18, 0.18]) {
    disc(pen, [x, -0.22], 0.095, "#0b0a1a");
    disc(pen, [x + 0.03, -0.25], 0.03, "#fff");
  }
  label(pen, noteName(hue), [0, 0.12], 0.38, "#0b0a1a");
});

/**
 * @param {import("./paint.js").Pen} pen
 * @param {import("../core/spirits.js").Spirits} spirits
 */
export function drawSpirits(pen, spirits) {
  for (const { along, hue } of spirits.waves) {
    const radius = COLLECTOR_RADIUS + along * LANE_LENGTH;
    const half = Math.min((SPIRITS.waveReach * LANE_LENGTH) / Math.max(radius, 0.01), TURN / 8);
    for (const angle of QUADRANTS.map(angleOf)) {
      // Brightest on the diagonal, where it strikes hardest.
      for (const share of [1, 0.65, 0.3]) {
        const [from, to] = [angle - half * share, angle + half * share];
        ring(pen, [0, 0], radius, 0.065 - 0.045 * share, tint(hue, 88 - 22 * share, 0.6), from, to);
      }
    }
  }
  for (const spirit of spirits.alive) {
    const [x, y] = pointIn(spirit.quadrant, spirit.along, spirit.across);
    const left = spirit.health / spirit.fullHealth;
    const alpha = clamp((1 - spirit.along) * 15);
    stamp(pen, ghostOf(spirit.hue), [x, y], 0.15, 0.9 * alpha);
    ring(pen, [x, y], 0.11, 0.012, white(0.15 * alpha), TURN * 0.58, TURN * 0.92);
    ring(pen, [x, y], 0.11, 0.012, white(alpha), TURN * 0.58, TURN * (0.58 + 0.34 * left));
    label(
      pen,
      EFFECT_WORDS[effectOf(spirits.hue, spirit.hue)],
      [x, y + 0.115],
      0.04,
      white(0.85 * alpha),
    );
  }
}
