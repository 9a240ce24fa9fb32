import assert from "node:assert/strict";
import { test } from "node:test";
import {
  BEAT_MS,
  measure,
  NO_DELAYS,
  TAPS,
  withResult,
} from "../../../src/chartkit/player/static/core/calibration.js";
import { seeded } from "./tracks.js";

const random = seeded(20_270_102);
const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

function taps(lateMs, { jitterMs = 15, strays = 3 } = {}) {
  return Array.from({ length: TAPS }, (_, beat) => {
    const offMs = beat < strays ? random() * BEAT_MS : lateMs + jitterMs * normal();
    return (beat + 5) * BEAT_MS + offMs;
  });
}

test("it finds audio plus key, and video minus audio", (t) => {
  const [judging, drawing] = [[], []];
  for (let player = 0; player < 1000; player++) {
    const [audioMs, videoMs, keyMs] = [300 * random(), 150 * random(), 40 * random()];
    let delays = withResult(NO_DELAYS, "click", measure(taps(audioMs + keyMs)).delayMs);
    delays = withResult(delays, "flash", measure(taps(videoMs + keyMs)).delayMs);
    judging.push(Math.abs(delays.clickMs - (audioMs + keyMs)));
    drawing.push(Math.abs(delays.drawMs - (videoMs - audioMs)));
  }
  t.diagnostic(`median errors ${median(judging).toFixed(1)} and ${median(drawing).toFixed(1)} ms`);
  assert.ok(median(judging) < 4 && median(drawing) < 4);
  assert.ok(Math.max(...judging, ...drawing) < 20);
});

test("taps that are early, or half a beat late, stay together", () => {
  for (const lateMs of [-100, 0, BEAT_MS / 2, 440]) {
    assert.ok(Math.abs(measure(taps(lateMs)).delayMs - lateMs) < 10, `${lateMs} ms`);
  }
});

test("strays are dropped and counted", () => {
  const tapsMs = taps(40, { jitterMs: 0, strays: 0 });
  tapsMs[3] += 200;
  tapsMs[9] -= 90;
  assert.deepEqual(measure(tapsMs), {
    delayMs: 40,
    spreadMs: 0,
    strays: 2,
    steadiness: "very steady",
  });
});

test("it says how steady the taps were, and trusts no scatter", () => {
  const swaying = (offMs) =>
    taps(0, { jitterMs: 0, strays: 0 }).map((it, at) => it + (at % 2 ? offMs : -offMs));
  const verdicts = [10, 25, 45, 70].map((offMs) => measure(swaying(offMs)).steadiness);
  assert.deepEqual(verdicts, ["very steady", "steady", "loose", null]);
  assert.equal(measure(taps(0, { strays: TAPS })).steadiness, null);
});

test("the slider gives the difference directly, and outlasts a new click test", () => {
  const tapped = withResult(withResult(NO_DELAYS, "click", 50), "flash", 80);
  assert.equal(withResult(tapped, "click", 200).drawMs, -120);
  const slid = withResult(tapped, "slider", 12);
  assert.deepEqual(withResult(slid, "click", 60), { clickMs: 60, flashMs: null, drawMs: 12 });
});
