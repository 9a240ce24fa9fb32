import { trackOf } from "../../../src/chartkit/player/static/core/track.js";

export const C_MAJOR = [150, 210, 270, 120, 180, 240, 300];

/** A minute at 120 BPM, with tones given as [time, quadrant, hold, hue]. */
export function track(tones, { x2 = [], ...fields } = {}) {
  const lines = (stepMs) => Array.from({ length: 60_000 / stepMs }, (_, at) => at * stepMs);
  const chart = {
    x2,
    tones: tones.map(([time_ms, quadrant, hold_ms = 0, hue = 150]) => ({
      time_ms,
      quadrant,
      hold_ms,
      hue,
    })),
  };
  const file = {
    duration_ms: 60_000,
    tempo: [{ time_ms: 0, beat: 0, bpm: 120 }],
    metre: [{ time_ms: 0, numerator: 4, denominator: 4 }],
    beats_ms: lines(500),
    bars_ms: lines(2000),
    palette: C_MAJOR,
    charts: [chart],
  };
  return trackOf({ ...file, ...fields }, 0);
}

/** Seeded numbers from 0 to 1 (Park and Miller). */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
