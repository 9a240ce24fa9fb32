import assert from "node:assert/strict";
import { test } from "node:test";
import { SongClock } from "../../../src/chartkit/player/static/core/clock.js";

const STEP_MS = 100;
const LOOP = { fromMs: 12_000, toMs: 14_050 };
const LOOP_MS = LOOP.toMs - LOOP.fromMs;
// What happens when, in true time.
const PAUSE = [5040, 6000];
const EARLY_MS = 3;
// Each run moves the ends of these two to other places between the playhead's steps.
const noFrames = (shiftMs) => [20_000, 21_700 + shiftMs]; // for more than half the loop
const noAudio = (shiftMs) => [24_000 + shiftMs, 24_700 - shiftMs];
const END_MS = 40_000;

const within = (timeMs, [fromMs, toMs]) => fromMs <= timeMs && timeMs < toMs;
const spent = (timeMs, [fromMs, toMs]) => Math.min(Math.max(timeMs, fromMs), toMs) - fromMs;

/** The song time that is really sounding, counted on through laps. */
function soundingMs(trueMs, rate, stall) {
  const early = trueMs >= PAUSE[1] ? EARLY_MS : 0;
  return (trueMs - spent(trueMs, PAUSE) - spent(trueMs, stall)) * rate - early;
}

/**
 * Every frame's time by the clock, its error, and whether the readings could tell the time.
 *
 * Until its next step is overdue, a playhead that has stalled reads just as one that plays on. So
 * a clock that is right for the one is a step ahead for the other, and as it may not go back, it
 * stays ahead until the audio has made that up.
 */
function simulate({ fps, drift, stamped, phaseMs, shiftMs = 40, rate = 1 }) {
  const stall = noAudio(shiftMs);
  const blindUntilMs = stall[1] + 1.25 * STEP_MS + 1000 / fps;
  const timer = (trueMs) => 777 + trueMs * (1 + drift);
  const clock = new SongClock(0, { rate, loopMs: LOOP_MS });
  const frames = [];
  clock.resume(timer(0));
  for (let trueMs = phaseMs; trueMs < END_MS; trueMs += 1000 / fps) {
    if (within(trueMs, noFrames(shiftMs))) continue;
    const paused = within(trueMs, PAUSE);
    if (!paused && !clock.running) clock.resume(timer(PAUSE[1]));

    const stepAtMs = Math.floor(trueMs / STEP_MS) * STEP_MS;
    const songMs = soundingMs(stepAtMs, rate, stall);
    const playheadMs =
      songMs < LOOP.toMs ? songMs : LOOP.fromMs + ((songMs - LOOP.fromMs) % LOOP_MS);
    clock.read(playheadMs, timer(stamped ? stepAtMs : trueMs));
    if (paused && clock.running) clock.pause(timer(PAUSE[0]));
    const timeMs = clock.tick(timer(trueMs));
    const errorMs = timeMs - soundingMs(trueMs, rate, stall);
    frames.push({ timeMs, errorMs, blind: within(trueMs, [stall[0], blindUntilMs]) });
  }
  return frames;
}

const worst = (frames) =>
  frames.reduce((most, { errorMs }) => Math.max(most, Math.abs(errorMs)), 0);

for (const fps of [30, 60, 144]) {
  for (const stamped of [true, false]) {
    test(`${fps} frames a second, readings ${stamped ? "with" : "without"} timestamps`, (t) => {
      const frameMs = stamped ? 0 : 1000 / fps;
      const runs = [0.01, -0.01].flatMap((drift) =>
        [0.02, 0.3, 0.6, 0.98].flatMap((phase) =>
          [0, 10, 40, 65, 90].map((shiftMs) =>
            simulate({ fps, drift, stamped, shiftMs, phaseMs: (phase * 1000) / fps }),
          ),
        ),
      );
      for (const frames of runs) {
        assert.ok(frames.every((frame, at) => !at || frame.timeMs >= frames[at - 1].timeMs));
        assert.ok(frames.at(-1).timeMs > LOOP.toMs + 10 * LOOP_MS);
      }
      const sightedMs = worst(runs.flat().filter(({ blind }) => !blind));
      const blindMs = worst(runs.flat().filter(({ blind }) => blind));
      t.diagnostic(`worst error ${sightedMs.toFixed(1)} ms; while blind ${blindMs.toFixed(0)} ms`);
      assert.ok(sightedMs <= 5 + frameMs, `${sightedMs} ms`);
      assert.ok(blindMs <= 1.3 * STEP_MS, `${blindMs} ms`);
    });
  }
}

test("it keeps time at half speed", () => {
  const frames = simulate({ fps: 60, drift: 0.01, stamped: true, phaseMs: 1, rate: 0.5 });
  assert.ok(worst(frames.filter(({ blind }) => !blind)) <= 5);
});

test("it moves smoothly between the playhead's steps", () => {
  const frames = simulate({ fps: 60, drift: 0.01, stamped: true, phaseMs: 1 }).slice(0, 290);
  for (let at = 1; at < frames.length; at++) {
    assert.ok(Math.abs(frames[at].timeMs - frames[at - 1].timeMs - 1000 / 60) < 0.5);
  }
});

function runningAt(timeMs, options) {
  const clock = new SongClock(timeMs, options);
  clock.resume(0);
  clock.read(timeMs, 0);
  clock.tick(0);
  return clock;
}

test("a jump back is a lap only if it is more than half the loop", () => {
  const after = (playheadMs) => {
    const clock = runningAt(1900, { loopMs: 2000 });
    clock.read(playheadMs, 0);
    return clock.tick(0);
  };
  assert.equal(after(901), 1900);
  assert.equal(after(899), 2899);
});

test("it stands while a playhead that restarted early catches up", () => {
  const clock = runningAt(1000, { loopMs: 2000 });
  clock.pause(0);
  clock.resume(500);
  clock.read(980, 500);
  assert.deepEqual(
    [510, 520, 530].map((nowMs) => clock.tick(nowMs)),
    [1000, 1000, 1010],
  );
});

test("it snaps to a playhead that has leapt ahead", () => {
  const clock = runningAt(1000);
  clock.read(30_000, 10);
  assert.equal(clock.tick(16), 30_006);
});

test("readings that arrive late do not pass for a stall", () => {
  const clock = runningAt(0);
  for (let nowMs = 10; nowMs < 2000; nowMs += 10) {
    clock.read(nowMs - 200, nowMs - 200);
    assert.equal(clock.tick(nowMs), nowMs);
  }
});

test("an event between frames gets its own time", () => {
  const clock = runningAt(1000, { rate: 0.5 });
  clock.tick(16);
  assert.deepEqual([clock.timeAt(10), clock.timeAt(22)], [1005, 1011]);
});
