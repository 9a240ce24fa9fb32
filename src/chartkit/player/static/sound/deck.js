// Web Audio: plays a song from any place, with clicks and claps placed to the sample.

import { wrap } from "../core/track.js";

/**
 * @typedef {object} Cueing
 * @property {AudioBuffer | null} buffer
 * @property {number} fromMs may be negative, or lie in a later lap of the loop
 * @property {number} [waitMs] song time to let pass in silence first
 * @property {number} [rate]
 * @property {import("../core/track.js").Span | null} [loop]
 */

const START_DELAY_S = 0.06; // for the audio thread to hear of a start before it is due

/** @type {Record<"click" | "accent" | "clap", (timeS: number) => number>} */
const SOUNDS = {
  click: (t) => 0.6 * Math.sin(2 * Math.PI * 1200 * t) * Math.exp(-t / 0.012),
  accent: (t) => 0.7 * Math.sin(2 * Math.PI * 1800 * t) * Math.exp(-t / 0.014),
  clap: (t) =>
    0.3 * (2 * Math.random() - 1 + Math.sin(2 * Math.PI * 900 * t)) * Math.exp(-t / 0.014),
};

/** @typedef {keyof typeof SOUNDS} Sound */

export class Deck {
  #context = new AudioContext({ latencyHint: "interactive" });
  #sounds = new Map(Object.entries(SOUNDS).map(([name, wave]) => [name, this.#synthesise(wave)]));
  /** @type {AudioBufferSourceNode | null} */
  #song = null;
  /** @type {Set<AudioBufferSourceNode>} */
  #cues = new Set();
  /** @type {Required<Cueing>} */
  #cueing = { buffer: null, fromMs: 0, waitMs: 0, rate: 1, loop: null };
  #fromAtS = 0; // when `fromMs` sounds, by the context's clock

  /** @param {string} url */
  async decode(url) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(await response.text());
    return this.#context.decodeAudioData(await response.arrayBuffer());
  }

  /** @param {Cueing} cueing */
  play({ buffer, fromMs, waitMs = 0, rate = 1, loop = null }) {
    this.stop();
    this.#context.resume();
    this.#cueing = { buffer, fromMs, waitMs, rate, loop };
    this.#fromAtS = this.#context.currentTime + START_DELAY_S + waitMs / rate / 1000;
    if (!buffer) return;
    const looping = loop && {
      loop: true,
      loopStart: loop.start_ms / 1000,
      loopEnd: loop.end_ms / 1000,
    };
    this.#song = new AudioBufferSourceNode(this.#context, {
      buffer,
      playbackRate: rate,
      ...looping,
    });
    this.#song.connect(this.#context.destination);
    const audibleMs = Math.max(fromMs, 0);
    this.#song.start(this.#contextTimeS(audibleMs), wrap(audibleMs, loop) / 1000);
  }

  stop() {
    this.#song?.stop();
    this.#song = null;
    this.dropCues();
  }

  /**
   * @param {Sound} sound
   * @param {number} timeMs song time, counted on through laps
   */
  cue(sound, timeMs) {
    const atS = this.#contextTimeS(timeMs);
    if (atS < this.#context.currentTime) return;
    const cue = new AudioBufferSourceNode(this.#context, { buffer: this.#sounds.get(sound) });
    cue.connect(this.#context.destination);
    cue.onended = () => this.#cues.delete(cue);
    cue.start(atS);
    this.#cues.add(cue);
  }

  dropCues() {
    for (const cue of this.#cues) cue.stop();
    this.#cues.clear();
  }

  /**
   * The place in the song that left the speakers at `atMs`, and how much of the wait was left.
   * @param {number} nowMs
   */
  playhead(nowMs) {
    const { currentTime, outputLatency } = this.#context;
    const { contextTime = 0, performanceTime = 0 } = this.#context.getOutputTimestamp();
    // A browser stamps nothing until its output has begun.
    const [heardS, atMs] = performanceTime
      ? [contextTime, performanceTime]
      : [currentTime - (outputLatency || 0), nowMs];
    const { fromMs, rate, loop } = this.#cueing;
    const playedMs = (heardS - this.#fromAtS) * 1000 * rate;
    return { placeMs: wrap(fromMs + playedMs, loop), atMs, waitMs: -playedMs };
  }

  /** @param {number} timeMs */
  #contextTimeS(timeMs) {
    return this.#fromAtS + (timeMs - this.#cueing.fromMs) / this.#cueing.rate / 1000;
  }

  /** @param {(timeS: number) => number} wave */
  #synthesise(wave) {
    const { sampleRate } = this.#context;
    const buffer = new AudioBuffer({ length: Math.round(0.1 * sampleRate), sampleRate });
    buffer.getChannelData(0).forEach((_, at, samples) => {
      samples[at] = wave(at / sampleRate);
    });
    return buffer;
  }
}
