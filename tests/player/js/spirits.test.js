import assert from "node:assert/strict";
import { test } from "node:test";
import { effectOf, noteName } from "../../../src/chartkit/player/static/core/colour.js";
import { Round } from "../../../src/chartkit/player/static/core/round.js";
import { SPIRITS } from "../../../src/chartkit/player/static/core/rules.js";
import { closestApproach, Spirits } from "../../../src/chartkit/player/static/core/spirits.js";
import { C_MAJOR, track } from "./tracks.js";

const hue = (pitchClass) => (150 + 30 * ((7 * pitchClass) % 12)) % 360;
const close = (a, b) => assert.ok(Math.abs(a - b) < 0.005, `${a} is not ${b}`);
// From the unison to the tritone. An interval and its inversion do the same.
const BY_SEMITONES = ["heal", "retune", "stop", "haste", "slow", "none", "retune"];

/** One spirit of health 4, halfway down its lane, and a wave on its way. */
function meeting({ spiritHue = 150, waveHue = 150, frameMs = 16, ...rules } = {}) {
  const tones = [0, 1, 2, 3, 4].map((at) => [at * 100, 2, 0, spiritHue]);
  const events = [];
  const palette = [waveHue, ...C_MAJOR.filter((other) => other !== waveHue)];
  const spirits = new Spirits(track(tones, { palette }), 0, (event) => events.push(event), {
    ...SPIRITS,
    sway: 0,
    ...rules,
  });
  spirits.advance(5000);
  const [spirit] = spirits.alive;
  spirits.wear(2);
  spirits.wear(2);
  spirits.sendWave();
  for (let timeMs = 5000; timeMs < 6000; timeMs += frameMs) spirits.advance(timeMs);
  spirits.advance(6000);
  return { spirits, spirit, strikes: events.filter(({ kind }) => kind === "struck") };
}

test("all 144 pairs of notes have the effect of their interval", () => {
  for (let wave = 0; wave < 12; wave++) {
    for (let note = 0; note < 12; note++) {
      const semitones = Math.abs(wave - note);
      const effect = BY_SEMITONES[Math.min(semitones, 12 - semitones)];
      assert.equal(effectOf(hue(wave), hue(note)), effect);

      const { spirits, spirit, strikes } = meeting({ waveHue: hue(wave), spiritHue: hue(note) });
      assert.deepEqual(
        strikes.map((strike) => strike.effect),
        [effect],
      );
      assert.equal(spirit.health, effect === "heal" ? 4 : 2);
      assert.equal(spirit.hue !== hue(note), effect === "retune");
      const { along } = spirit;
      spirits.advance(7000);
      close(along - spirit.along, { stop: 0, slow: 0.04, haste: 0.2 }[effect] ?? 0.1);
    }
  }
});

test("a wave strikes once and in full, dead centre, at any speed and frame rate", () => {
  for (const waveLanesPerS of [0.9, 1.8, 50, 1e6]) {
    for (const frameMs of [1, 16, 1000]) {
      const { strikes } = meeting({ waveLanesPerS, frameMs, waveHue: 210 });
      assert.equal(strikes.length, 1);
      close(strikes[0].strength, 1);
    }
  }
});

test("the closer it passes, the stronger; out of reach, not at all", () => {
  const strengths = [0.1, 0.2, 0.4].map((sway) => meeting({ sway }).strikes[0].strength);
  assert.ok(1 > strengths[0] && strengths[0] > strengths[1] && strengths[1] > strengths[2]);
  assert.deepEqual(meeting({ sway: 0.4, waveReach: 0.01 }).strikes, []);
});

test("the closest approach is found between steps, and exactly on one", () => {
  const at = (along, across = 0) => ({ along, across });
  assert.equal(closestApproach(at(100, 3), at(-100, 3)), 3);
  assert.equal(closestApproach(at(2), at(1)), null);
  assert.equal(closestApproach(at(1), at(0)), null);
  assert.equal(closestApproach(at(0), at(-1)), 0);
  assert.equal(closestApproach(at(0), at(0)), 0);
});

test("a stop wears off", () => {
  const { spirits, spirit } = meeting({ waveHue: 210 });
  spirits.advance(8000);
  const { along } = spirit;
  spirits.advance(9000);
  close(along - spirit.along, 0.1);
});

test("the pump needs time to recharge, and the palette goes round", () => {
  const spirits = new Spirits(track([]), 0, () => {});
  for (const timeMs of [0, 400, 800]) {
    spirits.advance(timeMs);
    spirits.stepColour(-1);
    spirits.sendWave();
  }
  assert.deepEqual(
    spirits.waves.map((wave) => noteName(wave.hue)),
    ["B", "G"],
  );
});

test("collected tones wear a spirit of their quadrant into fans; one that arrives drains volume", () => {
  const tones = [
    [1000, 0],
    [1100, 1],
    [2000, 0],
    [3000, 0],
  ];
  const after = (played) => {
    const round = new Round(track(tones), { spirits: true });
    for (const [timeMs, quadrant] of played) round.touch(quadrant, 1, timeMs);
    round.judge.volume = 90;
    round.advance(20_000);
    return [round.judge.fans, round.judge.volume];
  };
  assert.deepEqual(after(tones.slice(2)), [5, 90]);
  assert.deepEqual(after(tones.slice(1, 3)), [0, 50]);
});
