// The author's tools: a timeline to seek on, autoplay, claps, a loop over bars, slower playback.

import { countLeading, firstBar } from "../core/track.js";
import { clamp } from "../draw/paint.js";
import { Timeline } from "../draw/timeline.js";
import { canvas, element, input, setText, styled } from "./dom.js";

/**
 * @typedef {import("../core/track.js").Track} Track
 *
 * @typedef {object} Requests
 * @property {(placeMs?: number) => void} restart take up the tools, at a place or where it is
 * @property {(changes: {autoplay?: boolean, claps?: boolean}) => void} change
 */

const ON_THE_LINE_MS = 1; // a place that was sought at a bar line is in that bar, rounding aside
const JUST_BEGUN_MS = 500; // going back within this of a bar line goes to the bar before
const LEAST_LOOP_MS = 250;

export class AuthorTools {
  #timeline = new Timeline(canvas("density"));
  #requests;
  /** @type {Track | null} */
  #track = null;
  /** The bar lines, then the end of the song. @type {number[]} */
  #edgesMs = [];
  #firstBar = 1;
  #placeMs = 0;

  /** @param {Requests} requests */
  constructor(requests) {
    this.#requests = requests;
    const timeline = element("timeline");
    timeline.onpointerdown = timeline.onpointermove = (event) => {
      if (event.type === "pointerdown") timeline.setPointerCapture(event.pointerId);
      if (!this.#track || !timeline.hasPointerCapture(event.pointerId)) return;
      const { left, width } = timeline.getBoundingClientRect();
      const bar = this.#barAt(clamp((event.clientX - left) / width) * this.#track.duration_ms);
      if (event.type === "pointerdown" || bar !== this.#barAt(this.#placeMs)) this.#seekBar(bar);
    };
    input("autoplay").onchange = () => {
      const { checked } = input("autoplay");
      input("claps").checked = checked;
      requests.change({ autoplay: checked, claps: checked });
    };
    input("claps").onchange = () => requests.change({ claps: input("claps").checked });
    for (const id of ["rate", "loop"]) input(id).onchange = () => requests.restart();
    for (const id of ["loop-from", "loop-to"])
      input(id).onchange = () => this.#setLoop(id, input(id).valueAsNumber);
  }

  get isOpen() {
    return input("tools").checked;
  }

  /**
   * What the tools ask of a session.
   * @param {AudioBuffer | null} buffer
   */
  setupFor(buffer) {
    if (!this.isOpen) return { autoplay: false, claps: false, rate: 1, loop: null };
    return {
      autoplay: input("autoplay").checked,
      claps: input("claps").checked,
      rate: Number(input("rate").value),
      loop: input("loop").checked
        ? this.#loopWithin(buffer ? buffer.duration * 1000 : Infinity)
        : null,
    };
  }

  /** @param {Track} track */
  setTrack(track) {
    this.#track = track;
    this.#edgesMs = [
      ...track.bars_ms.filter((barMs) => barMs < track.duration_ms),
      track.duration_ms,
    ];
    this.#firstBar = firstBar(track);
    for (const id of ["loop-from", "loop-to"]) {
      Object.assign(input(id), { min: this.#firstBar, max: this.#lastBar });
    }
    this.#timeline.draw(track);
  }

  /** @param {import("../session.js").Session} session */
  update({ placeMs, setup: { track, loop } }) {
    this.#placeMs = placeMs;
    const [share, from, to] = [placeMs, loop?.start_ms ?? 0, loop?.end_ms ?? 0].map((timeMs) =>
      clamp(timeMs / track.duration_ms),
    );
    styled(element("timeline"), { share, from, to });
    setText("bar", `Bar ${this.#barAt(placeMs)}`);
  }

  /**
   * Act on a shortcut, and say whether it was one.
   * @param {KeyboardEvent} event
   */
  onKey({ key, code }) {
    const bar = this.#barAt(this.#placeMs);
    /** @type {Record<string, () => void>} */
    const shortcuts = {
      ArrowLeft: () => this.#seekBar(this.#barAt(this.#placeMs - JUST_BEGUN_MS)),
      ArrowRight: () => this.#seekBar(bar + 1),
      BracketLeft: () => this.#setLoop("loop-from", bar),
      BracketRight: () => this.#setLoop("loop-to", bar),
      l: () => input("loop").click(),
      a: () => input("autoplay").click(),
      c: () => input("claps").click(),
    };
    const shortcut = shortcuts[key.toLowerCase()] ?? shortcuts[code];
    shortcut?.();
    return Boolean(shortcut);
  }

  get #lastBar() {
    return this.#firstBar + this.#edgesMs.length - 2;
  }

  /** @param {number} placeMs */
  #barAt(placeMs) {
    const begun = countLeading(this.#edgesMs, (edgeMs) => edgeMs <= placeMs + ON_THE_LINE_MS);
    return this.#known(this.#firstBar + begun - 1);
  }

  /** @param {number} bar */
  #known(bar) {
    return clamp(Math.round(bar) || 0, this.#firstBar, this.#lastBar);
  }

  /** @param {number} bar */
  #startOf(bar) {
    return this.#edgesMs[bar - this.#firstBar];
  }

  /** @param {number} bar */
  #seekBar(bar) {
    this.#placeMs = this.#startOf(this.#known(bar)) ?? 0;
    this.#requests.restart(this.#placeMs);
  }

  /**
   * Move one end of the loop, taking the other along where they would cross.
   * @param {string} id
   * @param {number} bar
   */
  #setLoop(id, bar) {
    const [from, to] = [input("loop-from"), input("loop-to")];
    input(id).valueAsNumber = this.#known(bar);
    if (!(from.valueAsNumber <= to.valueAsNumber)) from.value = to.value = input(id).value;
    input("loop").checked = true;
    this.#requests.restart();
  }

  /** @param {number} audioMs a browser would cut a longer loop short, and the clock would not */
  #loopWithin(audioMs) {
    const [from, to] = ["loop-from", "loop-to"].map((id) => this.#known(input(id).valueAsNumber));
    const loop = {
      start_ms: this.#startOf(from),
      end_ms: Math.min(this.#startOf(to + 1), audioMs),
    };
    return loop.end_ms - loop.start_ms >= LEAST_LOOP_MS ? loop : null;
  }
}
