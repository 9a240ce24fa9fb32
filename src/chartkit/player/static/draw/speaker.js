// The loudspeaker that the game is played on, and the collector at its centre.

import { QUADRANTS, RULES } from "../core/rules.js";
import {
  BLUE,
  COLLECTOR_RADIUS,
  disc,
  glowOf,
  label,
  line,
  PUMP_RADIUS,
  pointIn,
  ring,
  scatter,
  shaded,
  stamp,
  TONE_RADIUS,
  TURN,
  tint,
  white,
} from "./paint.js";

/** @typedef {import("./paint.js").Pen} Pen */

export const RIM_RADIUS = 0.955;
const CENTRE = [0, 0];
const GAUGE_SEGMENTS = 25;

/** @param {Pen} pen */
export function drawCabinet(pen) {
  pen.fillStyle = shaded(pen.createLinearGradient(-0.6, -1, 0.6, 1), {
    0: "#232142",
    1: "#0d0c1d",
  });
  pen.fillRect(-1, -1, 2, 2);
  for (let row = -1; row < 1; row += 0.02) {
    for (let x = -1 + (Math.round(row / 0.02) % 2) * 0.012; x < 1; x += 0.024) {
      if (Math.hypot(x, row) > RIM_RADIUS) disc(pen, [x, row], 0.0055, "rgb(0 0 6 / 0.55)");
    }
  }
  disc(pen, CENTRE, RIM_RADIUS + 0.02, "rgb(0 0 6 / 0.7)");
  const steel = { 0: "#77749f", 0.3: "#2c2a4a", 0.7: "#17162b", 1: "#484670" };
  disc(pen, CENTRE, RIM_RADIUS, shaded(pen.createLinearGradient(-0.7, -0.7, 0.7, 0.7), steel));
  disc(pen, CENTRE, 0.9, "#05040c");
  for (let bolt = 0; bolt < 8; bolt++) {
    const angle = (TURN * (bolt + 0.5)) / 8;
    const [x, y] = [0.927 * Math.cos(angle), 0.927 * Math.sin(angle)];
    const [dx, dy] = [
      0.009 * Math.cos(TURN * scatter(bolt)),
      0.009 * Math.sin(TURN * scatter(bolt)),
    ];
    disc(pen, [x, y], 0.018, "#07060f");
    disc(pen, [x, y], 0.013, "#8e8cb5");
    line(pen, [x - dx, y - dy], [x + dx, y + dy], 0.004, "#1a1930");
  }
}

/**
 * The part that moves: rubber surround and paper cone.
 * @param {Pen} pen
 */
export function drawCone(pen) {
  const depth = {
    0.2: "#030208",
    0.42: "#0e0d20",
    0.86: "#201e40",
    0.875: "#040309",
    0.94: "#2b2950",
    1: "#05040c",
  };
  disc(pen, CENTRE, 0.885, shaded(pen.createRadialGradient(0, 0, 0, 0, 0, 0.885), depth));
  const sheen = {
    0: white(0),
    0.19: white(0.065),
    0.36: white(0),
    0.52: white(0),
    0.69: white(0.04),
    0.86: white(0),
  };
  disc(pen, CENTRE, 0.765, shaded(pen.createConicGradient(0, 0, 0), sheen));
  for (let radius = 0.4; radius < 0.76; radius += 0.03) {
    ring(pen, CENTRE, radius, 0.004, "rgb(0 0 6 / 0.22)");
  }
  const shine = { 0: white(0.22), 0.45: white(0), 0.8: white(0), 1: white(0.07) };
  ring(pen, CENTRE, 0.835, 0.01, shaded(pen.createLinearGradient(-0.5, -0.7, 0.5, 0.7), shine));
}

/**
 * The four lanes, and the borders between the quadrants.
 * @param {Pen} pen
 * @param {boolean[]} down
 */
export function drawLanes(pen, down) {
  for (const quadrant of QUADRANTS) {
    const [near, far] = [pointIn(quadrant), pointIn(quadrant, 1.1)];
    const light = { 0: tint(255, 74, down[quadrant] ? 0.55 : 0.17), 0.6: tint(255, 66, 0.07) };
    line(pen, near, far, 2.3 * TONE_RADIUS, "rgb(5 3 22 / 0.62)");
    for (const across of [-1.15 * TONE_RADIUS, 1.15 * TONE_RADIUS]) {
      line(
        pen,
        pointIn(quadrant, 0, across),
        pointIn(quadrant, 1.1, across),
        0.003,
        tint(255, 82, 0.28),
      );
    }
    line(
      pen,
      near,
      far,
      2.3 * TONE_RADIUS,
      shaded(pen.createLinearGradient(...near, ...far), light),
    );
  }
  line(pen, [-1, 0], [1, 0], 0.004, white(0.07));
  line(pen, [0, -1], [0, 1], 0.004, white(0.07));
}

/**
 * The ring with a socket for each quadrant, which shows its key.
 * @param {Pen} pen
 * @param {boolean[]} down
 * @param {string[]} keys
 */
export function drawCollector(pen, down, keys) {
  disc(pen, CENTRE, COLLECTOR_RADIUS, "rgb(4 3 12 / 0.8)");
  ring(pen, CENTRE, COLLECTOR_RADIUS, 0.007, white(0.4));
  for (const quadrant of QUADRANTS) {
    const [centre, pressed] = [pointIn(quadrant), down[quadrant]];
    const radius = TONE_RADIUS + (pressed ? 0.006 : 0.013);
    disc(pen, centre, radius, pressed ? "#eeeaff" : "#0b0a1a");
    ring(pen, centre, radius, 0.01, white(0.92));
    label(pen, keys[quadrant] ?? "", centre, 0.068, pressed ? "#0b0a1a" : white(0.8), {
      most: 0.11,
    });
  }
}

/**
 * The pump button, inside the volume gauge.
 * @param {Pen} pen
 * @param {import("../core/judge.js").Judge} judge
 * @param {string} key
 * @param {number} throb
 */
export function drawPump(pen, { volume, isFull }, key, throb) {
  const lit = (volume / RULES.fullVolume) * GAUGE_SEGMENTS;
  if (isFull) stamp(pen, glowOf(BLUE), CENTRE, 0.42 + 0.08 * throb);
  for (let segment = 0; segment < GAUGE_SEGMENTS; segment++) {
    const from = TURN * (segment / GAUGE_SEGMENTS - 0.25);
    const hue = isFull ? BLUE - 14 : 150 - (175 * segment) / GAUGE_SEGMENTS;
    const colour = segment + 1 <= lit ? tint(hue) : white(0.1);
    ring(pen, CENTRE, 0.182, 0.04, colour, from + 0.028, from + TURN / GAUGE_SEGMENTS - 0.028);
  }
  const radius = PUMP_RADIUS * (1 + (isFull ? 0.08 : 0.04) * throb);
  const dome = isFull
    ? { 0: tint(BLUE - 10, 76), 0.5: tint(BLUE, 54), 1: tint(BLUE + 12, 40) }
    : { 0: "#4b4877", 0.5: "#211f3d", 1: "#100f22" };
  disc(pen, CENTRE, radius, shaded(pen.createRadialGradient(-0.04, -0.06, 0, 0, 0, radius), dome));
  ring(pen, CENTRE, radius, isFull ? 0.012 : 0.004, white(isFull ? 0.95 : 0.2));
  const ink = white(isFull ? 1 : 0.5);
  label(pen, isFull ? "PUMP!" : "PUMP", [0, key ? -0.012 : 0], isFull ? 0.064 : 0.05, ink, {
    slanted: true,
    most: 0.22,
  });
  label(pen, key.toUpperCase(), [0, 0.05], 0.03, ink, { most: 0.18 });
}
