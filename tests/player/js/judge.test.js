import assert from "node:assert/strict";
import { test } from "node:test";
import { Judge } from "../../../src/chartkit/player/static/core/judge.js";
import { Round } from "../../../src/chartkit/player/static/core/round.js";
import { seeded, track } from "./tracks.js";

const run = (count, stepMs = 200) =>
  Array.from({ length: count }, (_, at) => [1000 + at * stepMs, at % 4]);

test("each error earns its points, early or late", () => {
  const edges = [
    [0, 300],
    [45, 300],
    [46, 200],
    [90, 200],
    [91, 100],
    [135, 100],
    [136, 0],
  ];
  for (const [errorMs, points] of edges) {
    for (const side of [1, -1]) {
      const judge = new Judge(track([[1000, 2]]));
      judge.press(2, 1000 + side * errorMs);
      assert.deepEqual([judge.points, judge.judged.size], [points, 1], `${side * errorMs} ms`);
    }
  }
});

test("a press far from any tone, or in another quadrant, costs nothing", () => {
  const judge = new Judge(track([[1000, 2]]));
  judge.press(2, 819);
  judge.press(1, 1000);
  assert.equal(judge.judged.size, 0);
});

test("a press takes the nearest tone, once, and one that goes by breaks the combo", () => {
  const judge = new Judge(
    track([
      [1000, 0],
      [1120, 0],
    ]),
  );
  judge.press(0, 1110);
  assert.deepEqual([judge.errorsMs, judge.combo], [[-10], 1]);
  judge.advance(1181);
  judge.press(0, 1200);
  assert.deepEqual([judge.counts, judge.combo, judge.bestCombo], [[1, 0, 0, 1], 0, 1]);
  assert.deepEqual([judge.accuracy, judge.rank], [0.5, "D"]);
});

test("a hold scores while it is held", () => {
  const points = (...timesMs) => {
    const judge = new Judge(track([[1000, 0, 1050]]));
    for (const [at, timeMs] of timesMs.entries()) judge[at % 2 ? "release" : "press"](0, timeMs);
    judge.advance(9000);
    return judge.points;
  };
  assert.equal(points(1000), 300 + 10 * 20);
  assert.equal(points(1000, 1450), 300 + 4 * 20);
  assert.equal(points(1000, 1915), 300 + 10 * 20, "let go just before the end");
  assert.equal(points(1000, 1250, 1750), 300 + 5 * 20, "taken up again");
  assert.equal(points(1300), 0, "its head was missed");
});

test("X2 doubles a quadrant's tones and holds from its start up to its end, and never stacks", () => {
  const x2 = [
    { start_ms: 1000, end_ms: 3000, quadrant: 1 },
    { start_ms: 2000, end_ms: 2500, quadrant: null },
  ];
  const points = (tone) => {
    const round = new Round(track([tone], { x2 }), { autoplay: true });
    round.advance(9000);
    return round.judge.points;
  };
  const tones = [
    [999, 1],
    [1000, 1],
    [1000, 0],
    [2000, 0],
    [2000, 1],
    [2900, 1, 500],
    [3000, 1],
  ];
  assert.deepEqual(tones.map(points), [300, 600, 300, 600, 600, 800, 300]);
});

test("the pump works only on a full gauge, and fans count at the end", () => {
  const tones = run(30);
  const judge = new Judge(track(tones));
  const full = tones.map(([timeMs, quadrant], at) => {
    judge.press(quadrant, timeMs);
    return at === 23 ? judge.pump() : judge.isFull;
  });
  assert.equal(full.indexOf(true), 24);
  assert.deepEqual([judge.pump(), judge.pump(), judge.volume, judge.fans], [true, false, 0, 20]);
  assert.deepEqual([judge.points, judge.total], [9000, 11_000]);
});

test("a quadrant is held until its last finger leaves", () => {
  const round = new Round(track([[1000, 0, 1000]]));
  for (const [fingers, timeMs] of [
    [1, 1000],
    [1, 1200],
    [-1, 1300],
    [-1, 1650],
  ])
    round.touch(0, fingers, timeMs);
  round.advance(9000);
  assert.equal(round.judge.points, 300 + 6 * 20);
});

test("autoplay is flawless at any frame rate, even on stacked tones and overlapping holds", () => {
  const random = seeded(7);
  const tones = Array.from({ length: 400 }, () => [
    Math.floor(random() * 400) * 125.001,
    Math.floor(random() * 4),
    random() < 0.3 ? Math.floor(random() * 12) * 100 : 0,
  ]).sort((a, b) => a[0] - b[0]);
  const holdPoints = tones.reduce((sum, tone) => sum + tone[2] / 5, 0);
  for (const frameMs of [1000 / 144, 1000 / 30, 60_000]) {
    const round = new Round(track(tones), { autoplay: true });
    for (let timeMs = 0; timeMs <= 60_000; timeMs += frameMs) round.advance(timeMs);
    assert.equal(round.judge.total, 400 * 300 + holdPoints + 16 * 20 * 100);
  }
});

test("tones before the place where a round starts are not missed", () => {
  const round = new Round(track(run(10)), { fromMs: 2000 });
  round.advance(9000);
  assert.deepEqual(round.judge.counts, [0, 0, 0, 5]);
});
