// The results screen.

import { mean, spread } from "../core/calibration.js";
import { GOOD, GRADES, MISS, RULES } from "../core/rules.js";
import { GRADE_HUES } from "../draw/feedback.js";
import { element, grouped, make, percent, setText, signedMs, styled } from "./dom.js";

const BIN_MS = 10;
const NOTABLE_MS = 25; // a mean error above this, over enough tones, is a delay and not the player
const ENOUGH_TONES = 20;

/** @param {import("../session.js").Session} session */
export function fillResults({ round: { judge, track, autoplay, spirits }, isFair }) {
  const played = autoplay ? "autoplay" : !isFair && "practice";
  const chart = [track.difficulty, `level ${track.level}`, spirits && "spirits", played];
  const flawless = judge.judged.size > 0 && !judge.counts[GRADES.indexOf(MISS)];
  setText("results-chart", chart.filter(Boolean).join(" · "));
  setText("rank", judge.rank);
  styled(element("medal"), { share: judge.accuracy });
  element("full-combo").hidden = !flawless;
  setText("total", judge.total);
  setText("sum", `${grouped(judge.points)} + ${judge.fans} fans × ${RULES.pointsPerFan}`);
  setText("results-fans", judge.fans);
  setText("results-accuracy", percent(judge.accuracy));
  setText("results-combo", judge.bestCombo);
  const counts = GRADES.map(({ name }, at) => {
    const count = make("dd", { id: `count-${name}` }, String(judge.counts[at]));
    return styled(make("div", {}, make("dt", {}, name), count), { hue: GRADE_HUES[name] });
  });
  element("counts").replaceChildren(...counts);
  fillHistogram(judge.errorsMs);
}

/** @param {number[]} errorsMs */
function fillHistogram(errorsMs) {
  const side = Math.floor(GOOD.withinMs / BIN_MS);
  const bins = Array(2 * side + 1).fill(0);
  for (const errorMs of errorsMs) bins[Math.min(Math.round(errorMs / BIN_MS) + side, 2 * side)]++;
  const most = Math.max(...bins, 1);
  const bars = bins.map((count, bin) => {
    const errorMs = (bin - side) * BIN_MS;
    const grade = GRADES.find(({ withinMs }) => Math.abs(errorMs) <= withinMs) ?? MISS;
    const bar = make("i", { title: `${signedMs(errorMs)}: ${count}` });
    return styled(bar, { share: count / most, hue: GRADE_HUES[grade.name] });
  });
  element("histogram").replaceChildren(...bars);

  const meanMs = mean(errorsMs);
  const summary = `mean ${signedMs(meanMs)}, spread ${Math.round(spread(errorsMs))} ms`;
  setText("errors", errorsMs.length ? summary : "no tones collected");
  element("drift").hidden = errorsMs.length < ENOUGH_TONES || Math.abs(meanMs) < NOTABLE_MS;
  setText("drift", `Mostly ${meanMs < 0 ? "early" : "late"}: calibrating in Settings may help.`);
}

/** The result in a line, to paste to a friend. */
export function resultLine() {
  const text = (/** @type {string} */ id) => element(id).textContent;
  return (
    `${text("results-title")} (${text("results-chart")}): rank ${text("rank")}, ` +
    `${text("total")} points, ${text("results-accuracy")}, ${text("results-fans")} fans`
  );
}
