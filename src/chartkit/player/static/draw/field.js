// The field: puts a frame together, and says what lies under a finger.

import { QUADRANTS } from "../core/rules.js";
import { countLeading, spanFrom } from "../core/track.js";
import { Feedback } from "./feedback.js";
import {
  COLLECTOR_RADIUS,
  clamp,
  GOLD,
  keepSharp,
  label,
  penOf,
  picture,
  pointIn,
  ring,
  shaded,
  stamp,
  TONE_RADIUS,
  tint,
} from "./paint.js";
import {
  drawCabinet,
  drawCollector,
  drawCone,
  drawLanes,
  drawPump,
  RIM_RADIUS,
} from "./speaker.js";
import { drawSpirits } from "./spirits.js";
import { drawBeatLines, drawTones, rulerOf } from "./tones.js";

/**
 * @typedef {object} Scene
 * @property {import("../core/round.js").Round} round
 * @property {number} timeMs
 * @property {{number: number, age: number} | null} count
 *
 * @typedef {object} Look
 * @property {number} speed
 * @property {boolean} calm reduced motion
 * @property {string[]} keys the names of the quadrants' keys, then the pump's
 */

const THROB_MS = 130;
const X2_FADE_MS = 250;

/**
 * 1 on a bar line and less on other beats, dying away between them.
 * @param {Scene} scene
 */
export function throbOf({ round: { track }, timeMs }) {
  const since = (/** @type {number[]} */ linesMs) => {
    const lastMs = linesMs[countLeading(linesMs, (lineMs) => lineMs <= timeMs) - 1] ?? -Infinity;
    return Math.exp((lastMs - timeMs) / THROB_MS);
  };
  return Math.max(0.65 * since(track.beats_ms), since(track.bars_ms));
}

export class Field {
  #canvas;
  #pen;
  #feedback = new Feedback();
  /** @type {{cabinet: HTMLCanvasElement, cone: HTMLCanvasElement} | null} */
  #speaker = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#pen = penOf(canvas);
    keepSharp(canvas, () => {
      const [cabinet, cone] = [drawCabinet, drawCone].map((draw) => picture(canvas.width, draw));
      this.#speaker = { cabinet, cone };
    });
  }

  /**
   * What a touch means. The quadrants reach to the edges of the screen.
   * @param {{clientX: number, clientY: number}} point
   * @returns {number | "pump"}
   */
  targetAt({ clientX, clientY }) {
    const { left, top, width } = this.#canvas.getBoundingClientRect();
    const [x, y] = [(2 * (clientX - left)) / width - 1, (2 * (clientY - top)) / width - 1];
    if (Math.hypot(x, y) < COLLECTOR_RADIUS - 1.5 * TONE_RADIUS) return "pump";
    if (x < 0) return y < 0 ? 1 : 0;
    return y < 0 ? 2 : 3;
  }

  /**
   * @param {Scene} scene
   * @param {Look} look
   * @param {number} nowMs
   */
  draw(scene, { speed, calm, keys }, nowMs) {
    if (!this.#speaker) return;
    const pen = this.#pen;
    const { judge, spirits, track } = scene.round;
    const throb = calm ? 0 : throbOf(scene);
    const ruler = rulerOf(scene, speed);
    const half = this.#canvas.width / 2;
    pen.setTransform(half, 0, 0, half, half, half);

    stamp(pen, this.#speaker.cabinet, [0, 0], 1);
    stamp(pen, this.#speaker.cone, [0, 0], 0.985 + 0.03 * throb);
    drawNeon(pen, track.palette, throb);
    for (const quadrant of QUADRANTS) drawX2(pen, quadrant, judge.x2[quadrant], scene.timeMs);
    drawLanes(pen, judge.down);
    drawBeatLines(pen, scene, ruler);
    drawCollector(pen, judge.down, keys);
    drawPump(pen, judge, keys[QUADRANTS.length] ?? "", throb);
    if (spirits) {
      ring(pen, [0, 0], 0.218, 0.012, tint(spirits.hue));
      drawSpirits(pen, spirits);
    }
    this.#feedback.draw(pen, scene, nowMs, calm);
    drawTones(pen, scene, ruler); // last, so that nothing hides a tone
  }
}

/**
 * A tube of light round the cone, in the colours of the song's key.
 * @param {import("./paint.js").Pen} pen
 * @param {number[]} palette
 * @param {number} throb
 */
function drawNeon(pen, palette, throb) {
  const hues = [palette[0], palette[2], palette[4], palette[6], palette[0]];
  const stops = Object.fromEntries(hues.map((hue, at) => [at / 4, tint(hue)]));
  const colours = shaded(pen.createConicGradient(0, 0, 0), stops);
  for (const [width, alpha] of [
    [0.07, 0.12],
    [0.028, 0.22],
    [0.011, 1],
  ]) {
    pen.globalAlpha = alpha * (0.7 + 0.3 * throb);
    ring(pen, [0, 0], RIM_RADIUS - 0.058, width, colours);
  }
  pen.globalAlpha = 1;
}

/**
 * @param {import("./paint.js").Pen} pen
 * @param {number} quadrant
 * @param {import("../core/track.js").Span[]} spans
 * @param {number} timeMs
 */
function drawX2(pen, quadrant, spans, timeMs) {
  const span = spanFrom(spans, timeMs);
  if (!span || span.start_ms - X2_FADE_MS > timeMs) return;
  const alpha = clamp(
    Math.min(timeMs - span.start_ms + X2_FADE_MS, span.end_ms - timeMs) / X2_FADE_MS,
  );
  const [x, y] = pointIn(quadrant).map(Math.sign);
  const light = {
    0: tint(320, 50, 0),
    0.35: tint(335, 52, 0.22 * alpha),
    0.65: tint(15, 54, 0.45 * alpha),
    0.9: tint(GOLD - 6, 54, 0.85 * alpha),
  };
  pen.fillStyle = shaded(pen.createRadialGradient(0, 0, 0.2, 0, 0, 1.4), light);
  pen.globalCompositeOperation = "screen";
  pen.fillRect(0, 0, x, y);
  pen.globalCompositeOperation = "source-over";

  label(pen, "X2", [0.62 * x, 0.17 * y], 0.19, tint(GOLD, 70, alpha), { slanted: true });
}
