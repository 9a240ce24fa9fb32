// What the game remembers between visits.

import { NO_DELAYS } from "../core/calibration.js";

/** @typedef {{code: string, name: string}} Key */

/** What a key can do. The first four are the quadrants. */
export const ACTIONS = [
  "Bottom left",
  "Top left",
  "Top right",
  "Bottom right",
  "Pump",
  "Previous colour",
  "Next colour",
];
export const [PUMP, PREVIOUS_COLOUR, NEXT_COLOUR] = [4, 5, 6];

/** @type {Key[]} */
export const DEFAULT_KEYS = ["D", "F", "J", "K", "Space", "Z", "X"].map((name) => ({
  code: name.length > 1 ? name : `Key${name}`,
  name,
}));

const DEFAULTS = {
  keys: DEFAULT_KEYS,
  speed: 1,
  delays: NO_DELAYS,
  difficulty: "",
  spirits: false,
};
const NAME = "chartkit-settings-1";
// `chartkit play` takes any free port. Local storage belongs to one port, but a cookie to all.
const IN_COOKIE = ["127.0.0.1", "localhost"].includes(location.hostname);
const COOKIE_TERMS = `max-age=${400 * 24 * 3600}; samesite=strict`;

function stored() {
  try {
    const cookie = document.cookie.match(`${NAME}=([^;]*)`)?.[1] ?? "{}";
    return JSON.parse(
      IN_COOKIE ? decodeURIComponent(cookie) : (localStorage.getItem(NAME) ?? "{}"),
    );
  } catch {
    return {}; // storage is switched off, or holds something else
  }
}

/** @type {typeof DEFAULTS} */
export const settings = { ...DEFAULTS, ...stored() };

/** @param {Partial<typeof DEFAULTS>} changes */
export function remember(changes) {
  Object.assign(settings, changes);
  // On top of what is stored now, which another tab may have changed.
  const text = JSON.stringify({ ...stored(), ...changes });
  try {
    if (IN_COOKIE) document.cookie = `${NAME}=${encodeURIComponent(text)}; ${COOKIE_TERMS}`;
    else localStorage.setItem(NAME, text);
  } catch {
    // With storage switched off, the settings last for this visit.
  }
}
