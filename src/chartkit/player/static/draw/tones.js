// What slides down the lanes: beat lines, holds and tones. Places come from the song time alone.

import { MISS, RULES } from "../core/rules.js";
import { beatAt, countLeading } from "../core/track.js";
import {
  angleOf,
  COLLECTOR_RADIUS,
  clamp,
  disc,
  GOLD,
  glowOf,
  LANE_LENGTH,
  line,
  pointIn,
  ring,
  shaded,
  spritesOf,
  stamp,
  TONE_RADIUS,
  TURN,
  tint,
  white,
} from "./paint.js";

/**
 * @typedef {import("./paint.js").Pen} Pen
 * @typedef {import("../core/track.js").Tone} Tone
 * @typedef {(timeMs: number) => number} Ruler how far along a lane a time lies
 */

const FAR = 1.15; // beyond the corner
const MOST_ITEMS = 400; // more than fit; the speed tricks of some charts stack thousands
const SPRITE_RADII = 2.6;

const toneOf = spritesOf((pen, hue) => {
  const radius = 1 / SPRITE_RADII;
  stamp(pen, glowOf(hue), [0, 0], 1);
  const ball = { 0: "#fff", 0.3: tint(hue, 86), 0.75: tint(hue, 62), 1: tint(hue, 50) };
  disc(pen, [0, 0], radius, shaded(pen.createRadialGradient(0, 0, 0, 0, 0, radius), ball));
  ring(pen, [0, 0], radius * 0.94, radius * 0.14, white(0.95));
});

/**
 * A distance is the beats left until a time, times a length per beat.
 * @param {import("./field.js").Scene} scene
 * @param {number} speed
 * @returns {Ruler}
 */
export function rulerOf({ round, timeMs }, speed) {
  const lanesPerBeat = (speed * 60_000) / (round.mainBpm * RULES.travelMs);
  const beat = beatAt(round.track, timeMs);
  return (laterMs) => (beatAt(round.track, laterMs) - beat) * lanesPerBeat;
}

/**
 * The items from a time on that are on the field.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} timeOf
 * @param {number} fromMs
 * @param {Ruler} ruler
 */
function inView(items, timeOf, fromMs, ruler) {
  const first = countLeading(items, (item) => timeOf(item) < fromMs);
  const end = countLeading(items, (item) => ruler(timeOf(item)) <= FAR);
  return items.slice(first, Math.min(end, first + MOST_ITEMS));
}

/**
 * @param {Pen} pen
 * @param {import("./field.js").Scene} scene
 * @param {Ruler} ruler
 */
export function drawBeatLines(pen, { round, timeMs }, ruler) {
  const kinds = [
    { linesMs: round.track.beats_ms, colour: white(0.055) },
    { linesMs: round.track.bars_ms, colour: white(0.13) },
  ];
  for (const { linesMs, colour } of kinds) {
    for (const lineMs of inView(linesMs, Number, timeMs, ruler)) {
      ring(pen, [0, 0], COLLECTOR_RADIUS + ruler(lineMs) * LANE_LENGTH, 0.005, colour);
    }
  }
}

/**
 * @param {Pen} pen
 * @param {import("./field.js").Scene} scene
 * @param {Ruler} ruler
 */
export function drawTones(pen, { round, timeMs }, ruler) {
  const { judge, track } = round;
  const tones = inView(track.tones, (tone) => tone.time_ms, timeMs - MISS.withinMs, ruler).filter(
    (tone) => !judge.judged.has(tone),
  );
  drawChords(pen, tones, ruler);
  for (const { tone, caught } of judge.holds) {
    const held = caught && judge.down[tone.quadrant];
    drawTail(pen, tone, ruler, held ? 1 : 0.2);
    if (held)
      stamp(pen, toneOf(tone.hue), pointIn(tone.quadrant), TONE_RADIUS * SPRITE_RADII * 1.15);
  }
  for (const tone of tones.reverse()) {
    const along = ruler(tone.time_ms);
    const centre = pointIn(tone.quadrant, Math.max(along, -0.15));
    const alpha = 1 - clamp((timeMs - tone.time_ms) / MISS.withinMs) ** 2;
    if (tone.hold_ms > 0) drawTail(pen, tone, ruler, 0.7);
    stamp(pen, toneOf(tone.hue), centre, TONE_RADIUS * SPRITE_RADII, alpha);
    if (judge.isDoubled(tone)) ring(pen, centre, TONE_RADIUS + 0.016, 0.007, tint(GOLD, 66, alpha));
  }
}

/**
 * An arc joins tones that sound together.
 * @param {Pen} pen
 * @param {Tone[]} tones
 * @param {Ruler} ruler
 */
function drawChords(pen, tones, ruler) {
  tones.forEach((tone, at) => {
    const next = tones[at + 1];
    if (next?.time_ms !== tone.time_ms) return;
    const [low, high] = [tone.quadrant, next.quadrant].sort();
    const from = angleOf(high - low === 3 ? high : low);
    const radius = COLLECTOR_RADIUS + Math.max(ruler(tone.time_ms), 0) * LANE_LENGTH;
    ring(pen, [0, 0], radius, 0.008, white(0.42), from, from + TURN / (high - low === 2 ? 2 : 4));
  });
}

/**
 * @param {Pen} pen
 * @param {Tone} tone
 * @param {Ruler} ruler
 * @param {number} alpha
 */
function drawTail(pen, { time_ms, hold_ms, quadrant, hue }, ruler, alpha) {
  const [head, end] = [time_ms, time_ms + hold_ms].map((atMs) =>
    pointIn(quadrant, clamp(ruler(atMs), 0, FAR)),
  );
  pen.lineCap = "round";
  line(pen, head, end, TONE_RADIUS * 2.1, tint(hue, 55, 0.2 * alpha));
  line(pen, head, end, TONE_RADIUS * 1.35, tint(hue, 60, 0.8 * alpha));
  line(pen, head, end, TONE_RADIUS * 0.35, white(alpha));
  pen.lineCap = "butt";
}
