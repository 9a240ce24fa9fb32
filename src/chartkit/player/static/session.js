// A song being played: joins sound, clock and round, and applies the player's delays.

import { Round } from "./core/round.js";
import { RULES } from "./core/rules.js";
import { countIn, lastToneMs, unroll, wrap } from "./core/track.js";
import { Playback } from "./sound/playback.js";

/**
 * @typedef {import("./core/track.js").Track} Track
 * @typedef {import("./core/track.js").Span} Span
 *
 * @typedef {object} Setup
 * @property {Track} track
 * @property {AudioBuffer | null} buffer with none, the song is a metronome
 * @property {import("./core/calibration.js").Delays} delays
 * @property {boolean} spirits
 * @property {boolean} autoplay
 * @property {boolean} claps
 * @property {number} rate
 * @property {Span | null} loop
 */

const BREATH_MS = 400; // before a count-in's first click
const AFTER_LAST_TONE_MS = { least: 1200, most: 5000 };

export class Session {
  /** Whether every tone has been the player's own to collect, once and at full speed. */
  isFair;
  #playback;
  /** @type {number[]} */
  #countMs = [];
  #endMs = 0;

  /**
   * A session that stands at the top of the song, or at a place in it, until `play`.
   * @param {import("./sound/deck.js").Deck} deck
   * @param {Setup} setup
   * @param {number | null} placeMs
   */
  constructor(deck, setup, placeMs = null) {
    const { track, buffer, rate, loop, autoplay } = setup;
    let fromMs = placeMs ?? Math.min(0, track.tones[0]?.time_ms ?? 0);
    if (loop && (fromMs < loop.start_ms || fromMs >= loop.end_ms)) fromMs = loop.start_ms;
    this.setup = setup;
    this.isFair = placeMs === null && rate === 1 && !loop && !autoplay;
    this.round = this.#newRound(fromMs);
    if (placeMs === null) {
      // From the top, the field is already moving during the count-in.
      this.#countMs = countIn(this.round.track, fromMs, RULES.countInBeats);
      if (!loop) fromMs = this.#countMs[0] - BREATH_MS;
    }
    this.#playback = new Playback(deck, { buffer, fromMs, rate, loop });
  }

  get playing() {
    return this.#playback.playing;
  }

  /** The place in the song, within the loop if there is one. */
  get placeMs() {
    return wrap(this.#playback.clock.timeMs, this.setup.loop);
  }

  get isOver() {
    return this.playing && this.#playback.clock.timeMs >= this.#endMs;
  }

  /** Start or resume. The field stands during the count-in, which ends on the song's next beat. */
  play({ counted = true } = {}) {
    const { timeMs } = this.#playback.clock;
    if (!(timeMs < this.#countMs[0])) {
      this.#countMs = counted ? countIn(this.round.track, timeMs, RULES.countInBeats) : [];
    }
    this.#playback.play(Math.max(timeMs - (this.#countMs[0] - BREATH_MS) || 0, 0));
    this.#setCues();
  }

  /** @param {number} nowMs */
  pause(nowMs) {
    this.#playback.pause(nowMs);
  }

  /**
   * Change the chart or who plays it, with no break in the sound. The score starts again.
   * @param {Partial<Pick<Setup, "track" | "autoplay" | "claps">>} changes
   */
  change(changes) {
    this.setup = { ...this.setup, ...changes };
    if (changes.track || "autoplay" in changes) {
      this.isFair = false;
      this.round = this.#newRound(this.#playback.clock.timeMs);
    }
    this.#setCues();
  }

  /**
   * Move on to a frame, and return what to draw.
   * @param {number} nowMs
   * @returns {import("./draw/field.js").Scene}
   */
  frame(nowMs) {
    const { round } = this;
    const timeMs = this.#playback.tick(nowMs);
    const drawMs = timeMs + this.setup.delays.drawMs * this.setup.rate;
    if (this.playing) round.advance(round.autoplay ? drawMs : this.#judged(timeMs));
    return { round, timeMs: drawMs, count: this.#count(nowMs) };
  }

  /**
   * @param {number} quadrant
   * @param {1 | -1} fingers
   * @param {number} atMs the event's own timestamp
   */
  touch(quadrant, fingers, atMs) {
    if (this.round.autoplay) return;
    this.round.touch(quadrant, fingers, this.#judged(this.#playback.timeAt(atMs)));
  }

  /** @param {number} atMs */
  pump(atMs) {
    if (!this.round.autoplay) this.round.pump(this.#judged(this.#playback.timeAt(atMs)));
  }

  /** @param {number} timeMs */
  #judged(timeMs) {
    return timeMs - (this.setup.delays.clickMs ?? 0) * this.setup.rate;
  }

  /**
   * The count-in's number, and how much of its beat has gone.
   * @param {number} nowMs
   */
  #count(nowMs) {
    const [first, second] = this.#countMs;
    const beats = (this.#playback.timeAt(nowMs) - first) / (second - first);
    if (!this.playing || !(beats >= 0 && beats < this.#countMs.length)) return null;
    return { number: this.#countMs.length - Math.floor(beats), age: beats % 1 };
  }

  /** @param {number} fromMs */
  #newRound(fromMs) {
    const { track, loop, autoplay, spirits } = this.setup;
    const played = loop ? unroll(track, loop) : track;
    const lastMs = lastToneMs(played);
    const { least, most } = AFTER_LAST_TONE_MS;
    // A long outro is cut short, except for an author who has gone there.
    const outroEndMs = fromMs >= lastMs ? Infinity : lastMs + most;
    this.#endMs = Math.max(lastMs + least, Math.min(played.duration_ms, outroEndMs));
    return new Round(played, { fromMs, autoplay, spirits });
  }

  #setCues() {
    const { claps, buffer } = this.setup;
    const { tones, beats_ms, bars_ms } = this.round.track;
    const { timeMs } = this.#playback.clock;
    const toCome = (/** @type {number[]} */ timesMs) => timesMs.filter((it) => it >= timeMs);
    const bars = new Set(bars_ms);
    const rowsMs = [...new Set(tones.map((tone) => tone.time_ms))];
    this.#playback.setCues([
      { sound: "click", timesMs: this.#countMs },
      { sound: "clap", timesMs: claps ? toCome(rowsMs) : [] },
      { sound: "accent", timesMs: buffer ? [] : toCome(bars_ms) },
      { sound: "click", timesMs: buffer ? [] : toCome(beats_ms).filter((it) => !bars.has(it)) },
    ]);
  }
}
