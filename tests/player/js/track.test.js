import assert from "node:assert/strict";
import { test } from "node:test";
import {
  beatAt,
  countIn,
  firstBar,
  mainBpm,
  trackOf,
  unroll,
  wrap,
} from "../../../src/chartkit/player/static/core/track.js";
import { track } from "./tracks.js";

const GIMMICKS = {
  tempo: [
    { time_ms: 0, beat: 0, bpm: 120 },
    { time_ms: 4000, beat: 6, bpm: 60 },
  ],
  stops: [{ time_ms: 1000, beat: 2, length_ms: 1000 }],
  delays: [{ time_ms: 5500, beat: 7, length_ms: 500 }],
  warps: [{ time_ms: 6500, beat: 8, length_beats: 4 }],
};

test("the beat follows tempo changes, stands in stops and delays, and leaps warps", () => {
  const beats = [
    [-500, -1],
    [1000, 2],
    [1900, 2],
    [2500, 3],
    [4500, 6.5],
    [5250, 7],
    [6000, 7.5],
    [6500, 12],
    [7500, 13],
  ];
  for (const [timeMs, beat] of beats) assert.equal(beatAt(track([], GIMMICKS), timeMs), beat);
});

test("a chart with its own timing takes none of the song's stops", () => {
  const own = { tempo: [{ time_ms: 100, beat: 0, bpm: 60 }] };
  assert.equal(beatAt(trackOf({ ...GIMMICKS, charts: [own] }, 0), 9100), 9);
});

test("the main tempo is where most tones are", () => {
  assert.equal(
    mainBpm(
      track(
        [
          [0, 0],
          [4100, 0],
          [4200, 0],
        ],
        GIMMICKS,
      ),
    ),
    60,
  );
  assert.equal(mainBpm(track([], GIMMICKS)), 120);
});

test("bar 1 opens on beat 0, wherever the audio starts", () => {
  const from = (offsetMs, barMs) =>
    firstBar(track([], { tempo: [{ time_ms: offsetMs, beat: 0, bpm: 120 }], bars_ms: [barMs] }));
  assert.deepEqual([from(250, 250), from(2250, 250), from(-100, 1900)], [1, 0, 2]);
});

test("a loop repeats its tones, beats and X2 windows, with holds cut at its end", () => {
  const loop = { start_ms: 2000, end_ms: 4000 };
  const x2 = [{ start_ms: 3000, end_ms: 9000, quadrant: 1 }];
  const looped = unroll(
    track(
      [
        [1999, 0],
        [2000, 1],
        [3500, 2, 900],
        [4000, 3],
      ],
      { x2 },
    ),
    loop,
  );
  const tones = looped.tones.slice(0, 4).map((tone) => [tone.time_ms, tone.quadrant, tone.hold_ms]);
  assert.deepEqual(tones, [
    [2000, 1, 0],
    [3500, 2, 500],
    [4000, 1, 0],
    [5500, 2, 500],
  ]);
  assert.deepEqual(looped.x2[1], { start_ms: 5000, end_ms: 6000, quadrant: 1 });
  assert.equal(beatAt(looped, 100_250), 200.5);
  assert.deepEqual(
    [1000, 3999, 4000, 8500].map((timeMs) => wrap(timeMs, loop)),
    [1000, 3999, 2000, 2500],
  );
});

test("a count-in leads to the next beat, at a pace that can be counted", () => {
  assert.deepEqual(countIn(track([]), 10_100, 4), [8500, 9000, 9500, 10_000]);
  assert.deepEqual(countIn(track([], { beats_ms: [0, 200, 400] }), 0, 2), [-800, -400]);
  assert.deepEqual(countIn(track([], { beats_ms: [] }), 0, 2), [-1000, -500]);
});
