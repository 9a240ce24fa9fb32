// The settings screen: keys and scroll speed.

import { element, input, make, setText, signedMs } from "./dom.js";
import { showKeys } from "./menu.js";
import { ACTIONS, DEFAULT_KEYS, remember, settings } from "./settings.js";

const RESERVED = ["Escape", "Tab", "Enter"];
/** @type {Record<string, string>} */
const KEY_NAMES = { " ": "Space", ArrowLeft: "←", ArrowUp: "↑", ArrowRight: "→", ArrowDown: "↓" };
const SPEED_SLIDERS = ["speed", "author-speed"];

export function setUpOptions() {
  element("bindings").replaceChildren(...ACTIONS.map(binding));
  element("reset-keys").onclick = () => setKeys(DEFAULT_KEYS);
  for (const id of SPEED_SLIDERS) {
    input(id).oninput = () => {
      remember({ speed: input(id).valueAsNumber });
      showOptions();
    };
  }
  showOptions();
}

export function showOptions() {
  showKeys();
  for (const id of SPEED_SLIDERS) {
    input(id).valueAsNumber = settings.speed;
    setText(`${id}-value`, `${settings.speed.toFixed(1)}×`);
  }
  const { clickMs, drawMs } = settings.delays;
  const delays =
    clickMs === null && !drawMs
      ? "Not calibrated"
      : `Audio ${signedMs(clickMs ?? 0)} · video ${signedMs(drawMs)}`;
  for (const id of ["delays", "calibration-delays"]) setText(id, delays);
}

/** @param {import("./settings.js").Key[]} keys */
function setKeys(keys) {
  remember({ keys });
  showKeys();
}

/**
 * A button that takes the next key for an action. A key that is in use changes places with it.
 * @param {string} name
 * @param {number} action
 */
function binding(name, action) {
  const cap = make("kbd");
  cap.dataset.key = String(action);
  const button = make("button", { className: "binding" }, name, cap);
  const listen = (/** @type {boolean} */ on) => button.classList.toggle("listening", on);
  button.onclick = () => {
    listen(true);
    button.focus();
  };
  button.onblur = () => listen(false);
  // Some browsers click a button when Space comes up, which would start listening again.
  button.onkeyup = (event) => event.code === settings.keys[action].code && event.preventDefault();
  button.onkeydown = (event) => {
    if (!button.classList.contains("listening")) return;
    event.preventDefault();
    event.stopPropagation();
    listen(false);
    if (RESERVED.includes(event.code)) return;
    const { code, key } = event;
    const keys = settings.keys.map((it) => (it.code === code ? settings.keys[action] : it));
    setKeys(
      keys.with(action, { code, name: KEY_NAMES[key] ?? key[0].toUpperCase() + key.slice(1) }),
    );
  };
  return button;
}
