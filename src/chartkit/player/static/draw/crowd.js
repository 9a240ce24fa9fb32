// The audience along the foot of the screen. It grows with the fans, and jumps on the beat.

import { disc, glowOf, keepSharp, line, penOf, scatter, stamp, tint } from "./paint.js";

const REGULARS = 14;
const FANS_PER_FIGURE = 4;
const MOST_FIGURES = 110;
const ROW_COLOURS = ["#1d1840", "#100d28", "#04030c"]; // from the back to the front
const GOLDEN = 0.618034; // spreads any number of figures evenly

export class Crowd {
  #canvas;
  #pen;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#pen = penOf(canvas);
    keepSharp(canvas);
  }

  /**
   * @param {number} fans
   * @param {number[]} palette
   * @param {number} throb
   */
  draw(fans, palette, throb) {
    const pen = this.#pen;
    const { width, height } = this.#canvas;
    const room = width / height;
    const figures = Math.min(REGULARS + fans / FANS_PER_FIGURE, MOST_FIGURES, 12 * room);
    pen.setTransform(height, 0, 0, height, 0, 0);
    pen.clearRect(0, 0, room, 1);
    pen.lineCap = "round";
    ROW_COLOURS.forEach((colour, row) => {
      for (let figure = row; figure < figures; figure += ROW_COLOURS.length) {
        const x = ((0.04 + figure * GOLDEN) % 1) * room;
        const y = 0.54 + 0.1 * row + 0.08 * scatter(figure) - 0.07 * throb * scatter(figure + 0.5);
        const size = 0.075 + 0.013 * row;
        disc(pen, [x, y], size, colour);
        line(pen, [x, y + 2.3 * size], [x, 1.3], 2.9 * size, colour);
        if (scatter(figure + 0.25) < 0.35) continue;
        const side = figure % 2 ? 1 : -1;
        const hand = [x + side * size * (2.2 - 0.5 * throb), y - 1.5 * size];
        const tip = [hand[0] + side * size * (0.7 - 1.2 * throb), hand[1] - 1.7 * size];
        const hue = palette[figure % palette.length];
        stamp(pen, glowOf(hue), [(hand[0] + tip[0]) / 2, (hand[1] + tip[1]) / 2], 2.6 * size, 0.5);
        line(pen, hand, tip, 0.3 * size, tint(hue, 76));
        line(pen, [x + side * size, y + 2 * size], hand, 0.7 * size, colour);
      }
    });
  }
}
