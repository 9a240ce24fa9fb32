// The engine file, and one difficulty of it laid out for play. Times are song milliseconds.

import { QUADRANTS } from "./rules.js";

/**
 * @typedef {{time_ms: number, quadrant: number, hold_ms: number, hue: number}} Tone
 * @typedef {{time_ms: number, beat: number}} Mark
 * @typedef {{start_ms: number, end_ms: number}} Span
 * @typedef {Span & {quadrant?: number | null}} X2Window
 *
 * @typedef {object} Timing
 * @property {(Mark & {bpm: number})[]} tempo
 * @property {(Mark & {length_ms: number})[]} [stops]
 * @property {Mark[]} [delays]
 * @property {(Mark & {length_beats: number})[]} [warps]
 * @property {{time_ms: number, numerator: number, denominator: number}[]} metre
 * @property {number[]} beats_ms
 * @property {number[]} bars_ms
 * @property {string | null} audio
 * @property {number} duration_ms
 *
 * @typedef {{difficulty: string, level: number, tones: Tone[], x2: X2Window[]}} Notes
 *
 * @typedef {object} Header
 * @property {string} title
 * @property {string} artist
 * @property {string | null} key
 * @property {number[]} palette
 * @property {{time_ms: number, label: string}[]} [sections]
 *
 * @typedef {Header & Timing & {charts: (Notes & Partial<Timing>)[]}} EngineFile
 * @typedef {Header & Timing & Notes} Track
 */

const MAX_LOOPED_MS = 20 * 60_000;
const MAX_LOOPED_TONES = 100_000;

/**
 * A chart, with the song's timing and audio unless it has its own.
 * @param {EngineFile} file
 * @param {number} index
 * @returns {Track}
 */
export function trackOf(file, index) {
  const chart = file.charts[index];
  const track = { ...file, ...chart };
  return {
    ...track,
    tempo: unbrokenStretches(chart.tempo ? chart : file),
  };
}

/**
 * The tempo list, with an entry added wherever the beat sets off again after a pause or a warp.
 * @param {Partial<Timing>} timing
 */
function unbrokenStretches({ tempo = [], stops = [], delays = [], warps = [] }) {
  const marks = [
    ...tempo,
    ...delays,
    ...stops.map(({ time_ms, beat, length_ms }) => ({ time_ms: time_ms + length_ms, beat })),
    ...warps.map(({ time_ms, beat, length_beats }) => ({ time_ms, beat: beat + length_beats })),
  ].sort((a, b) => a.beat - b.beat || a.time_ms - b.time_ms);
  let time_ms = -Infinity;
  return marks.map((mark) => {
    time_ms = Math.max(time_ms, mark.time_ms);
    const { bpm } = tempo[Math.max(countLeading(tempo, ({ beat }) => beat <= mark.beat) - 1, 0)];
    return { time_ms, beat: mark.beat, bpm };
  });
}

/**
 * How many of the leading items pass a test that, once failed, fails for all that follow.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} passes
 */
export function countLeading(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The beat at a time. It stands during a stop and leaps at a warp.
 * @param {Track} track
 * @param {number} timeMs
 */
export function beatAt({ tempo }, timeMs) {
  const begun = countLeading(tempo, (change) => change.time_ms <= timeMs);
  const { beat, time_ms, bpm } = tempo[Math.max(begun - 1, 0)];
  return Math.min(beat + ((timeMs - time_ms) * bpm) / 60_000, tempo[begun]?.beat ?? Infinity);
}

/**
 * The tempo of the median tone, which sets the length of a beat on the field.
 * @param {Track} track
 */
export function mainBpm({ tempo, tones }) {
  const bpms = tones.map(({ time_ms }) => {
    const begun = countLeading(tempo, (change) => change.time_ms <= time_ms);
    return tempo[Math.max(begun - 1, 0)].bpm;
  });
  return bpms.sort((a, b) => a - b)[bpms.length >> 1] ?? tempo[0].bpm;
}

/**
 * The number of the first of `bars_ms`. Bar 1 opens on beat 0.
 * @param {Track} track
 */
export function firstBar(track) {
  const { numerator, denominator } = track.metre[0];
  return 1 + Math.round((beatAt(track, track.bars_ms[0] ?? 0) * denominator) / (4 * numerator));
}

/** @param {Track} track */
export function lastToneMs({ tones }) {
  return tones.reduce((last, tone) => Math.max(last, tone.time_ms + tone.hold_ms), 0);
}

/**
 * For each quadrant, its X2 windows in order, with those that overlap joined.
 * @param {Track} track
 * @returns {Span[][]}
 */
export function x2Spans({ x2 }) {
  const windows = x2.toSorted((a, b) => a.start_ms - b.start_ms);
  return QUADRANTS.map((wanted) => {
    /** @type {Span[]} */
    const spans = [];
    for (const { start_ms, end_ms, quadrant } of windows) {
      if ((quadrant ?? wanted) !== wanted) continue;
      const last = spans.at(-1);
      if (last && start_ms <= last.end_ms) last.end_ms = Math.max(last.end_ms, end_ms);
      else spans.push({ start_ms, end_ms });
    }
    return spans;
  });
}

/**
 * The span that is running at a time, or else the next.
 * @param {Span[]} spans
 * @param {number} timeMs
 * @returns {Span | undefined}
 */
export function spanFrom(spans, timeMs) {
  return spans[countLeading(spans, (span) => span.end_ms <= timeMs)];
}

/**
 * Where in the song a time lies that has gone on counting through the laps of a loop.
 * @param {number} timeMs
 * @param {Span | null} loop
 */
export function wrap(timeMs, loop) {
  if (!loop || timeMs < loop.end_ms) return timeMs;
  return loop.start_ms + ((timeMs - loop.start_ms) % (loop.end_ms - loop.start_ms));
}

/**
 * A loop written out lap after lap, so that the next lap's tones slide in like any others and
 * nothing else needs to know of loops.
 * @param {Track} track
 * @param {Span} loop
 * @returns {Track}
 */
export function unroll(track, { start_ms, end_ms }) {
  const lapMs = end_ms - start_ms;
  const inside = (/** @type {number} */ timeMs) => start_ms <= timeMs && timeMs < end_ms;
  const tones = track.tones
    .filter((tone) => inside(tone.time_ms))
    .map((tone) => ({ ...tone, hold_ms: Math.min(tone.hold_ms, end_ms - tone.time_ms) }));
  const x2 = track.x2
    .filter((span) => span.start_ms < end_ms && span.end_ms > start_ms)
    .map((span) => ({
      ...span,
      start_ms: Math.max(span.start_ms, start_ms),
      end_ms: Math.min(span.end_ms, end_ms),
    }));
  const { bpm } = track.tempo.findLast((change) => change.time_ms <= start_ms) ?? track.tempo[0];
  const tempo = [
    { time_ms: start_ms, beat: beatAt(track, start_ms), bpm },
    ...track.tempo.filter((change) => inside(change.time_ms)),
  ];
  const lapBeats = beatAt(track, end_ms) - tempo[0].beat;
  const laps = Math.ceil(Math.min(MAX_LOOPED_MS / lapMs, MAX_LOOPED_TONES / tones.length));

  /** @type {<T>(items: T[], shift: (item: T, byMs: number, lap: number) => T) => T[]} */
  const repeat = (items, shift) =>
    Array.from({ length: laps }, (_, lap) =>
      items.map((item) => shift(item, lap * lapMs, lap)),
    ).flat();
  const repeatLines = (/** @type {number[]} */ linesMs) =>
    repeat(linesMs.filter(inside), (lineMs, byMs) => lineMs + byMs);
  return {
    ...track,
    duration_ms: start_ms + laps * lapMs,
    beats_ms: repeatLines(track.beats_ms),
    bars_ms: repeatLines(track.bars_ms),
    tones: repeat(tones, (tone, byMs) => ({ ...tone, time_ms: tone.time_ms + byMs })),
    x2: repeat(x2, (span, byMs) => ({
      ...span,
      start_ms: span.start_ms + byMs,
      end_ms: span.end_ms + byMs,
    })),
    tempo: repeat(tempo, (change, byMs, lap) => ({
      ...change,
      time_ms: change.time_ms + byMs,
      beat: change.beat + lap * lapBeats,
    })),
  };
}

/**
 * The times of a count-in that leads to the first beat from `timeMs` on, at a countable pace.
 * @param {Track} track
 * @param {number} timeMs
 * @param {number} beats
 */
export function countIn({ beats_ms }, timeMs, beats) {
  const next = countLeading(beats_ms, (beatMs) => beatMs < timeMs);
  const pulseMs = beats_ms[next + 1] - beats_ms[next] || 500;
  const stepMs = pulseMs * 2 ** Math.ceil(Math.log2(350 / pulseMs));
  const lastMs = timeMs + (((beats_ms[next] ?? timeMs) - timeMs) % stepMs) - stepMs;
  return Array.from({ length: beats }, (_, count) => lastMs - (beats - 1 - count) * stepMs);
}
