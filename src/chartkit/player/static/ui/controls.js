// Keys and touches during play. Each is passed on with the timestamp of its own event.

import { currentScreen } from "./dom.js";
import { NEXT_COLOUR, PREVIOUS_COLOUR, PUMP, settings } from "./settings.js";

/** @param {KeyboardEvent} event the action's number, or -1 */
export function actionOf({ code }) {
  return settings.keys.findIndex((key) => key.code === code);
}

export class Controls {
  /**
   * How to let go of what each key or pointer is pressing.
   * @type {Map<string | number, (atMs: number) => void>}
   */
  #held = new Map();
  #sessionNow;

  /**
   * @param {import("../draw/field.js").Field} field
   * @param {() => import("../session.js").Session | null} sessionNow
   */
  constructor(field, sessionNow) {
    this.#sessionNow = sessionNow;
    addEventListener("keyup", (event) => {
      if (currentScreen() === "play" && actionOf(event) >= 0) event.preventDefault();
      this.#release(event.code, event.timeStamp);
    });
    addEventListener("pointerdown", (event) => {
      const onControl = /** @type {Element} */ (event.target).closest("button, #author");
      if (currentScreen() !== "play" || onControl) return;
      const target = field.targetAt(event);
      this.press(event.pointerId, target === "pump" ? PUMP : target, event.timeStamp);
    });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      addEventListener(type, (event) => this.#release(event.pointerId, event.timeStamp));
    }
    // A long touch is a hold.
    addEventListener(
      "contextmenu",
      (event) => currentScreen() === "play" && event.preventDefault(),
    );
  }

  /**
   * @param {string | number} by a key's code or a pointer's id
   * @param {number} action
   * @param {number} atMs
   */
  press(by, action, atMs) {
    const session = this.#sessionNow();
    if (!session) return;
    if (action === PUMP) session.pump(atMs);
    else if (action === PREVIOUS_COLOUR) session.round.spirits?.stepColour(-1);
    else if (action === NEXT_COLOUR) session.round.spirits?.stepColour(1);
    else if (!this.#held.has(by)) {
      session.touch(action, 1, atMs);
      this.#held.set(by, (laterMs) => session.touch(action, -1, laterMs));
    }
  }

  /**
   * A page that has lost the focus hears of no key coming up.
   * @param {number} atMs
   */
  releaseAll(atMs) {
    for (const by of this.#held.keys()) this.#release(by, atMs);
  }

  /**
   * @param {string | number} by
   * @param {number} atMs
   */
  #release(by, atMs) {
    this.#held.get(by)?.(atMs);
    this.#held.delete(by);
  }
}
