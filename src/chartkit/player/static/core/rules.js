// Every number of the game. docs/playing.md explains them.

/** 0 bottom-left, 1 top-left, 2 top-right, 3 bottom-right. */
export const QUADRANTS = [0, 1, 2, 3];

/** @typedef {{name: string, withinMs: number, points: number, volume: number}} Grade */

/**
 * A press earns the first grade that its error fits. The last is also a tone that goes by.
 * @type {Grade[]}
 */
export const GRADES = [
  { name: "perfect", withinMs: 45, points: 300, volume: 4 },
  { name: "great", withinMs: 90, points: 200, volume: 3 },
  { name: "good", withinMs: 135, points: 100, volume: 2 },
  { name: "miss", withinMs: 180, points: 0, volume: 0 },
];
export const [PERFECT, , GOOD, MISS] = GRADES;

export const RULES = {
  holdTickMs: 100,
  holdTickPoints: 20,
  holdGraceMs: 135, // letting go this close to the end keeps the rest
  x2Factor: 2,
  fullVolume: 100,
  fansPerPump: 20,
  pointsPerFan: 100,
  countInBeats: 4,
  travelMs: 1600, // from a corner to the collector, at the main tempo and scroll speed 1
};

/** The least accuracy of each rank. */
export const RANKS = { S: 0.95, A: 0.9, B: 0.8, C: 0.65, D: 0 };

/** Lengths are in lanes: 1 is from a corner to the collector. Effects are at full strength. */
export const SPIRITS = {
  everyMs: 4000,
  approachMs: 10000,
  healthMs: 9000, // its health is the number of tones that its quadrant has in this time
  minHealth: 2,
  sway: 0.24,
  drainVolume: 40,
  fans: 5,
  rechargeMs: 800,
  waveLanesPerS: 1.8,
  waveReach: 0.4,
  stop: { pace: 0, forMs: 2000 },
  slow: { pace: 0.4, forMs: 4000 },
  haste: { pace: 2, forMs: 3000 },
};
