// The deck and the song clock, kept together, with clicks and claps cued a little ahead.

import { SongClock } from "../core/clock.js";
import { countLeading } from "../core/track.js";

/** @typedef {{sound: import("./deck.js").Sound, timesMs: number[]}} Cues */

const CUE_AHEAD_MS = 1000;

export class Playback {
  #deck;
  #cueing;
  /** @type {Cues[]} */
  #cues = [];
  #cuedUntilMs = -Infinity;
  playing = false;
  /** When the wait ends, by the frame timer. */
  #waitEndsAtMs = 0;

  /**
   * Playback that stands at `cueing.fromMs`.
   * @param {import("./deck.js").Deck} deck
   * @param {import("./deck.js").Cueing} cueing
   */
  constructor(deck, cueing) {
    const { fromMs, rate, loop } = cueing;
    this.#deck = deck;
    this.#cueing = cueing;
    this.clock = new SongClock(fromMs, { rate, loopMs: loop ? loop.end_ms - loop.start_ms : 0 });
  }

  /** Go on from where the clock stands, after a wait in which only cues sound. Then set those. */
  play(waitMs = 0) {
    this.playing = true;
    this.#deck.play({ ...this.#cueing, fromMs: this.clock.timeMs, waitMs });
  }

  /** @param {number} nowMs */
  pause(nowMs) {
    this.tick(nowMs);
    this.playing = false;
    this.clock.pause(nowMs);
    this.#deck.stop();
  }

  /** @param {Cues[]} cues */
  setCues(cues) {
    this.#cues = cues;
    this.#cuedUntilMs = -Infinity;
    this.#deck.dropCues();
    if (this.playing) this.tick(performance.now());
  }

  /**
   * Move on to a frame, and return its song time.
   * @param {number} nowMs
   */
  tick(nowMs) {
    const { clock } = this;
    if (!this.playing) return clock.timeMs;
    const { placeMs, atMs, waitMs } = this.#deck.playhead(nowMs);
    this.#waitEndsAtMs = atMs + waitMs / this.#rate;
    if (!clock.running && this.#waitEndsAtMs <= nowMs) clock.resume(this.#waitEndsAtMs);
    if (waitMs <= 0) clock.read(placeMs, atMs);
    clock.tick(nowMs);
    this.#cueAhead(this.timeAt(nowMs));
    return clock.timeMs;
  }

  /**
   * The song time being heard at a moment. During a wait it runs up to where the clock stands.
   * @param {number} atMs
   */
  timeAt(atMs) {
    const waiting = this.playing && !this.clock.running;
    return this.clock.timeAt(atMs) - (waiting ? (this.#waitEndsAtMs - atMs) * this.#rate : 0);
  }

  get #rate() {
    return this.#cueing.rate ?? 1;
  }

  /** @param {number} heardMs */
  #cueAhead(heardMs) {
    const [fromMs, untilMs] = [Math.max(this.#cuedUntilMs, heardMs), heardMs + CUE_AHEAD_MS];
    for (const { sound, timesMs } of this.#cues) {
      const first = countLeading(timesMs, (timeMs) => timeMs < fromMs);
      for (let at = first; timesMs[at] < untilMs; at++) this.#deck.cue(sound, timesMs[at]);
    }
    this.#cuedUntilMs = Math.max(fromMs, untilMs);
  }
}
