import assert from "node:assert/strict";
import { test } from "node:test";
import { SongClock } from "../../../src/chartkit/player/static/core/clock.js";

const STEP_MS = 100;
const LOOP = { fromMs: 12_000, toMs: 14_050 };
const LOOP_MS = LOOP.toMs - LOOP.fromMs;
// What happens when, in true time.
const PAUSE = [5040, 6000];
const EARLY_MS = 3;
const NO_FRAMES = [20_000, 21_760]; // for more than half the loop
const NO_AUDIO = [24_040, 24_700];
const END_MS = 40_000;

const within = (timeMs, [fromMs, toMs]) => fromMs <= timeMs && timeMs < toMs;
const spent = (timeMs, [fromMs, toMs]) => Math.min(Math.max(timeMs, fromMs), toMs) - fromMs;

/** The song time that is really sounding, counted on through laps. */
function soundingMs(trueMs, rate) {
  const early = trueMs >= PAUSE[1] ? EARLY_MS : 0;
  return (trueMs - spent(trueMs, PAUSE) - spent(trueMs, NO_AUDIO)) * rate - early;
}

/** Every frame's true time, with the clock's time and its error. */
function simulate({ fps, drift, stamped, phaseMs, rate = 1 }) {
  const timer = (trueMs) => 777 + trueMs * (1 + drift);
  const clock = new SongClock(0, { rate, loopMs: LOOP_MS });
  const frames = [];
  clock.resume(timer(0));
  for (let trueMs = phaseMs; trueMs < END_MS; trueMs += 1000 / fps) {
    if (within(trueMs, NO_FRAMES)) continue;
    const paused = within(trueMs, PAUSE);
    if (!paused && !clock.running) clock.resume(timer(PAUSE[1]));

    const stepAtMs = Math.floor(trueMs / STEP_MS) * STEP_MS;

    const songMs = soundingMs(stepAtMs, rate);
    const playheadMs =
      songMs < LOOP.toMs ? songMs : LOOP.fromMs + ((songMs - LOOP.fromMs) % LOOP_MS);
    clock.read(playheadMs, timer(stamped ? stepAtMs : trueMs));
    if (paused && clock.running) clock.pause(timer(PAUSE[0]));
    const timeMs = clock.tick(timer(trueMs));
    frames.push({ trueMs, timeMs, errorMs: timeMs - soundingMs(trueMs, rate) });
  }
  return frames;
}

// No clock can know that a playhead has stopped before its next step is overdue, nor give back what
// it gained meanwhile. From the stop until two steps after the restart the bound is about a step.
const BLIND = [NO_AUDIO[0], NO_AUDIO[1] + 2 * STEP_MS];
// The first reading polled after a freeze is up to that frame stale, which here is a whole step.
const THAW = [NO_FRAMES[1], NO_FRAMES[1] + STEP_MS];
const worst = (frames) => Math.max(...frames.map(({ errorMs }) => Math.abs(errorMs)));

for (const fps of [30, 60, 144]) {
  for (const stamped of [true, false]) {
    test(`${fps} frames a second, readings ${stamped ? "with" : "without"} timestamps`, (t) => {
      const frameMs = stamped ? 0 : 1000 / fps;
      const runs = [0.01, -0.01].flatMap((drift) =>
        [0.02, 0.3, 0.6, 0.98].map((phase) =>
          simulate({ fps, drift, stamped, phaseMs: (phase * 1000) / fps }),
        ),
      );
      for (const frames of runs) {
        assert.ok(frames.every((frame, at) => !at || frame.timeMs >= frames[at - 1].timeMs));
        assert.ok(frames.at(-1).timeMs > LOOP.toMs + 10 * LOOP_MS);
      }
      const isBlind = ({ trueMs }) => within(trueMs, BLIND) || (!stamped && within(trueMs, THAW));
      const sightedMs = worst(runs.flat().filter((frame) => !isBlind(frame)));
      const blindMs = worst(runs.flat().filter(isBlind));
      t.diagnostic(`worst error ${sightedMs.toFixed(1)} ms; while blind ${blindMs.toFixed(0)} ms`);
      assert.ok(sightedMs <= 5 + frameMs, `${sightedMs} ms`);
      assert.ok(blindMs <= 1.25 * STEP_MS + frameMs, `${blindMs} ms`);
    });
  }
}

test("it keeps time at half speed", () => {
  const frames = simulate({ fps: 60, drift: 0.01, stamped: true, phaseMs: 1, rate: 0.5 });
  assert.ok(worst(frames.filter(({ trueMs }) => !within(trueMs, BLIND))) <= 5);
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
