// Small tools for the page. Text only ever goes in as text.

export const grouped = new Intl.NumberFormat("en").format;

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function input(id) {
  return /** @type {HTMLInputElement} */ (element(id));
}

/** @param {string} id */
export function canvas(id) {
  return /** @type {HTMLCanvasElement} */ (element(id));
}

/**
 * @param {string} id
 * @param {string | number} value
 */
export function setText(id, value) {
  const text = typeof value === "number" ? grouped(value) : value;
  if (element(id).textContent !== text) element(id).textContent = text;
}

/**
 * @param {string} tag
 * @param {Partial<HTMLInputElement>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Set CSS variables.
 * @template {HTMLElement} T
 * @param {T} target
 * @param {Record<string, number>} variables
 */
export function styled(target, variables) {
  for (const [name, value] of Object.entries(variables))
    target.style.setProperty(`--${name}`, String(value));
  return target;
}

/** @typedef {"menu" | "options" | "calibration" | "play" | "pause" | "results"} Screen */

export function currentScreen() {
  return /** @type {Screen} */ (document.body.dataset.screen);
}

/**
 * Show the parts whose `data-on` names a screen, and put the focus on its main button.
 * @param {Screen} screen
 */
export function show(screen) {
  document.body.dataset.screen = screen;
  for (const part of document.querySelectorAll("[data-on]")) {
    part.toggleAttribute("hidden", !part.matches(`[data-on~=${screen}]`));
  }
  document.querySelector("main")?.scrollTo(0, 0);
  document.getElementById(`${screen}-main`)?.focus({ preventScroll: true });
}

/** @param {number} timeMs */
export function minutes(timeMs) {
  const seconds = Math.floor(Math.max(timeMs, 0) / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {number} share */
export function percent(share) {
  // Rounded down, so that 100% means flawless.
  return `${(Math.floor(share * 1000) / 10).toFixed(1)}%`;
}

/** @param {number} timeMs */
export function signedMs(timeMs) {
  const rounded = Math.round(timeMs);
  return `${rounded < 0 ? "−" : "+"}${Math.abs(rounded)} ms`;
}
