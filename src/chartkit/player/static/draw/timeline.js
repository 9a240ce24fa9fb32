// The author's timeline: how dense the chart is over the song, with X2 windows and sections.

import { countLeading } from "../core/track.js";
import { GOLD, keepSharp, penOf, tint } from "./paint.js";

const LEAST_COLUMN_PX = 4;

/**
 * Tones a millisecond, in columns of whole bars.
 * @param {import("../core/track.js").Track} track
 * @param {number} barsPerColumn
 */
function densities({ bars_ms, duration_ms, tones }, barsPerColumn) {
  const before = (/** @type {number} */ timeMs) =>
    countLeading(tones, (tone) => tone.time_ms < timeMs);
  const edgesMs = bars_ms.filter((_, bar) => bar % barsPerColumn === 0);
  return edgesMs.map((fromMs, column) => {
    const toMs = edgesMs[column + 1] ?? duration_ms;
    return { fromMs, toMs, density: (before(toMs) - before(fromMs)) / (toMs - fromMs) || 0 };
  });
}

export class Timeline {
  #canvas;
  /** @type {import("../core/track.js").Track | null} */
  #track = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    keepSharp(canvas, () => this.#track && this.draw(this.#track));
  }

  /** @param {import("../core/track.js").Track} track */
  draw(track) {
    this.#track = track;
    const { width, height, clientWidth } = this.#canvas;
    if (!clientWidth) return;
    const pen = penOf(this.#canvas);
    const px = width / clientWidth;
    const xOf = (/** @type {number} */ timeMs) => (timeMs / track.duration_ms) * width;
    const columns = densities(
      track,
      Math.ceil((track.bars_ms.length * LEAST_COLUMN_PX) / clientWidth),
    );
    const most = Math.max(...columns.map(({ density }) => density));

    pen.clearRect(0, 0, width, height);
    for (const { fromMs, toMs, density } of columns) {
      const share = density / most || 0;
      const tall = share * (height - 19 * px);
      pen.fillStyle = tint(230 + 95 * share, 70, 0.85);
      pen.fillRect(xOf(fromMs), height - 4 * px - tall, xOf(toMs - fromMs) - px, tall);
    }
    pen.fillStyle = tint(GOLD);
    for (const { start_ms, end_ms } of track.x2) {
      pen.fillRect(xOf(start_ms), height - 3 * px, xOf(end_ms - start_ms), 3 * px);
    }
    pen.font = `600 ${10 * px}px ${getComputedStyle(this.#canvas).fontFamily}`;
    pen.fillStyle = "#aaa6cf";
    for (const { time_ms, label } of track.sections ?? []) {
      pen.clearRect(xOf(time_ms) - 2 * px, 0, width, 14 * px);
      pen.fillRect(xOf(time_ms), 0, px, 13 * px);
      pen.fillText(label, xOf(time_ms) + 4 * px, 10 * px);
    }
  }
}
