// The figures round the field, and the palette of the spirits mode.

import { noteName } from "../core/colour.js";
import { clamp } from "../draw/paint.js";
import { element, make, minutes, percent, setText, styled } from "./dom.js";

/** @type {import("../core/spirits.js").Spirits | null | undefined} */
let shownSpirits;

/** @param {import("../session.js").Session} session */
export function updateHud({ round: { judge, spirits, track, autoplay }, setup, placeMs }) {
  setText("score", judge.points);
  setText("fans", judge.fans);
  setText("accuracy", percent(judge.accuracy));
  setText("time", `${minutes(placeMs)} / ${minutes(setup.track.duration_ms)}`);
  styled(element("progress"), { share: clamp(placeMs / setup.track.duration_ms) });
  element("hud-autoplay").hidden = !autoplay;

  if (spirits !== shownSpirits) {
    shownSpirits = spirits;
    element("palette").classList.toggle("off", !spirits);
    const swatches = track.palette.map((hue, colour) => {
      const onpointerdown = () => spirits?.stepColour(colour - spirits.colour);
      return styled(make("button", { onpointerdown, tabIndex: -1 }, noteName(hue)), { hue });
    });
    element("swatches").replaceChildren(...swatches);
  }
  [...element("swatches").children].forEach((swatch, colour) => {
    swatch.classList.toggle("chosen", colour === spirits?.colour);
  });
}
