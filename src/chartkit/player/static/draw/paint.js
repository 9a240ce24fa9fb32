// The field's geometry, and small drawing tools. The field runs from -1 to 1, with y downward.

/** @typedef {CanvasRenderingContext2D} Pen */

export const TURN = 2 * Math.PI;
export const PUMP_RADIUS = 0.135;
export const COLLECTOR_RADIUS = 0.31;
export const TONE_RADIUS = 0.062;
export const LANE_LENGTH = 1.02;
export const GOLD = 44;
export const BLUE = 212;

const FONT = getComputedStyle(document.documentElement).fontFamily;
const FONT_PX = 100; // text is set at this size and scaled, since tiny font sizes are rounded

/** @param {number} hue */
export function tint(hue, lightness = 62, alpha = 1) {
  return `hsl(${hue} 100% ${lightness}% / ${alpha})`;
}

/** @param {number} alpha */
export function white(alpha) {
  return `rgb(255 255 255 / ${alpha})`;
}

/** @param {number} value */
export function clamp(value, least = 0, most = 1) {
  return Math.min(Math.max(value, least), most);
}

/**
 * A repeatable number from 0 to 1 that looks random.
 * @param {number} seed
 */
export function scatter(seed) {
  return Math.abs(Math.sin(seed * 127.1 + 1) * 43758.5453) % 1;
}

/** @param {number} quadrant */
export function angleOf(quadrant) {
  return (TURN * (3 + 2 * quadrant)) / 8;
}

/**
 * The point that lies `along` lanes out from the collector, and `across` from the diagonal.
 * @param {number} quadrant
 * @returns {[number, number]}
 */
export function pointIn(quadrant, along = 0, across = 0) {
  const [cos, sin] = [Math.cos(angleOf(quadrant)), Math.sin(angleOf(quadrant))];
  const [out, aside] = [COLLECTOR_RADIUS + along * LANE_LENGTH, across * LANE_LENGTH];
  return [out * cos - aside * sin, out * sin + aside * cos];
}

/** @param {HTMLCanvasElement} canvas */
export function penOf(canvas) {
  return /** @type {Pen} */ (canvas.getContext("2d"));
}

/**
 * Keep a canvas's pixels in step with its size on the page.
 * @param {HTMLCanvasElement} canvas
 * @param {() => void} [onResize]
 */
export function keepSharp(canvas, onResize) {
  new ResizeObserver(([{ contentRect }]) => {
    if (!contentRect.width || !contentRect.height) return;
    const density = Math.min(devicePixelRatio, 2);
    canvas.width = Math.ceil(contentRect.width * density);
    canvas.height = Math.ceil(contentRect.height * density);
    onResize?.();
  }).observe(canvas);
}

/**
 * A square picture, drawn once from -1 to 1.
 * @param {number} sizePx
 * @param {(pen: Pen) => void} draw
 */
export function picture(sizePx, draw) {
  const canvas = Object.assign(document.createElement("canvas"), { width: sizePx, height: sizePx });
  const pen = penOf(canvas);
  pen.setTransform(sizePx / 2, 0, 0, sizePx / 2, sizePx / 2, sizePx / 2);
  draw(pen);
  return canvas;
}

/**
 * @param {Pen} pen
 * @param {HTMLCanvasElement} image
 * @param {number[]} centre
 * @param {number} radius
 */
export function stamp(pen, image, [x, y], radius, alpha = 1) {
  pen.globalAlpha = clamp(alpha);
  pen.drawImage(image, x - radius, y - radius, 2 * radius, 2 * radius);
  pen.globalAlpha = 1;
}

/**
 * @param {CanvasGradient} gradient
 * @param {Record<number, string>} stops
 */
export function shaded(gradient, stops) {
  for (const [at, colour] of Object.entries(stops)) gradient.addColorStop(Number(at), colour);
  return gradient;
}

/**
 * @param {Pen} pen
 * @param {number[]} centre
 * @param {number} radius
 * @param {string | CanvasGradient} fill
 */
export function disc(pen, [x, y], radius, fill) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.fillStyle = fill;
  pen.fill();
}

/**
 * @param {Pen} pen
 * @param {number[]} centre
 * @param {number} radius
 * @param {number} width
 * @param {string | CanvasGradient} colour
 */
export function ring(pen, [x, y], radius, width, colour, from = 0, to = TURN) {
  pen.beginPath();
  pen.arc(x, y, Math.max(radius, 0), from, to);
  pen.lineWidth = width;
  pen.strokeStyle = colour;
  pen.stroke();
}

/**
 * @param {Pen} pen
 * @param {number[]} from
 * @param {number[]} to
 * @param {number} width
 * @param {string | CanvasGradient} colour
 */
export function line(pen, from, to, width, colour) {
  pen.beginPath();
  pen.moveTo(from[0], from[1]);
  pen.lineTo(to[0], to[1]);
  pen.lineWidth = width;
  pen.strokeStyle = colour;
  pen.stroke();
}

/**
 * Centred text.
 * @param {Pen} pen
 * @param {string} text
 * @param {number[]} centre
 * @param {number} size
 * @param {string} colour
 */
export function label(pen, text, [x, y], size, colour, { slanted = false, most = 2 } = {}) {
  const scale = size / FONT_PX;
  pen.save();
  pen.transform(scale, 0, slanted ? -0.18 * scale : 0, scale, x, y);
  pen.font = `800 ${FONT_PX}px ${FONT}`;
  pen.textAlign = "center";
  pen.fillStyle = colour;
  pen.fillText(text, 0, 0.36 * FONT_PX, most / scale);
  pen.restore();
}

/**
 * Make one picture for each hue, when it is first needed.
 * @param {(pen: Pen, hue: number) => void} draw
 * @returns {(hue: number) => HTMLCanvasElement}
 */
export function spritesOf(draw) {
  const sprites = new Map();
  return (hue) => {
    if (!sprites.has(hue))
      sprites.set(
        hue,
        picture(192, (pen) => draw(pen, hue)),
      );
    return sprites.get(hue);
  };
}

export const glowOf = spritesOf((pen, hue) => {
  const stops = {
    0: tint(hue, 66),
    0.35: tint(hue, 58, 0.42),
    0.7: tint(hue, 55, 0.08),
    1: tint(hue, 55, 0),
  };
  disc(pen, [0, 0], 1, shaded(pen.createRadialGradient(0, 0, 0, 0, 0, 1), stops));
});
