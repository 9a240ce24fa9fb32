// The first screen: the song, its difficulties and the keys.

import { mainBpm } from "../core/track.js";
import { element, grouped, make, minutes, setText, styled } from "./dom.js";
import { settings } from "./settings.js";

/**
 * @param {import("../core/track.js").EngineFile} file
 * @param {import("../core/track.js").Track} track
 * @param {number} chosen
 * @param {(index: number) => void} onChoose
 */
export function fillMenu(file, track, chosen, onChoose) {
  const title = file.title || "Untitled";
  document.title = `${title} · chartkit`;
  for (const id of ["title", "hud-title", "results-title"]) setText(id, title);
  element("title").classList.toggle("long", title.length > 22);
  setText("artist", file.artist);
  const facts = [`${Math.round(mainBpm(track))} BPM`, file.key, minutes(track.duration_ms)];
  setText("facts", facts.filter(Boolean).join("  ·  "));
  setText("hud-difficulty", `${track.difficulty} · level ${track.level}`);
  styled(document.body, { tonic: file.palette[0], third: file.palette[2] });

  const most = file.charts.reduce((count, chart) => Math.max(count, chart.tones.length), 1);
  const hadFocus = element("difficulties").contains(document.activeElement);
  const rows = file.charts.map(({ difficulty, level, tones }, index) => {
    const row = make(
      "label",
      { className: "difficulty" },
      make("input", {
        type: "radio",
        name: "difficulty",
        checked: index === chosen,
        onchange: () => onChoose(index),
      }),
      make("b", { title: "Level" }, String(level)),
      make("span", {}, difficulty),
      make("i"),
      make("small", {}, `${grouped(tones.length)} ${tones.length === 1 ? "tone" : "tones"}`),
    );
    const hue = 165 + (185 * index) / Math.max(file.charts.length - 1, 1);
    return styled(row, { share: tones.length / most, hue });
  });
  element("difficulties").replaceChildren(...rows);
  if (hadFocus) rows[chosen].focus();
}

/** Write the chosen keys wherever the page names one. */
export function showKeys() {
  for (const cap of document.querySelectorAll("[data-key]")) {
    cap.textContent = settings.keys[Number(cap.getAttribute("data-key"))].name;
  }
}
