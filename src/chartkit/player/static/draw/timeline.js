// The author's timeline: how dense the chart is over the song, with X2 windows and sections.

import { GOLD, keepSharp, penOf, tint } from "./paint.js";

const COLUMN_PX = 6;
const LEAST_COLUMN_MS = 500;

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
    const columns = Math.ceil(
      Math.min(clientWidth / COLUMN_PX, track.duration_ms / LEAST_COLUMN_MS),
    );
    const columnPx = width / columns;
    const counts = Array(columns).fill(0);
    for (const { time_ms } of track.tones) {
      const column = Math.floor(xOf(time_ms) / columnPx);
      if (column in counts) counts[column]++;
    }
    const most = Math.max(...counts, 1);

    pen.clearRect(0, 0, width, height);
    counts.forEach((count, column) => {
      const tall = (count / most) * (height - 19 * px);
      pen.fillStyle = tint(250 + (80 * count) / most, 70);
      pen.fillRect(column * columnPx, height - 4 * px - tall, columnPx - px, tall);
    });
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
