// The calibration screen: tap to a click, tap to a flash, or line the two up with a slider.

import { BEAT_MS, fold, measure, NO_DELAYS, TAPS, withResult } from "../core/calibration.js";
import { Playback } from "../sound/playback.js";
import { element, input, make, setText, signedMs, styled } from "./dom.js";
import { showOptions } from "./options.js";
import { remember, settings } from "./settings.js";

/** @typedef {"click" | "flash" | "slider"} Test */

/** @type {Record<Test, string>} */
const INSTRUCTIONS = {
  click: "Tap any game key, or the disc, in time with the click. Listen, and don't look.",
  flash: "Tap any game key, or the disc, in time with the flash.",
  slider: "Move the slider until the flash and the click come together.",
};
const TESTS = /** @type {Test[]} */ (Object.keys(INSTRUCTIONS));
const WARM_UP_TAPS = 4;
const FLASH_MS = 90;
const CLICKS_MS = Array.from({ length: 2000 }, (_, beat) => (beat + 1) * BEAT_MS);

export class Calibration {
  #deck;
  /** @type {{test: Test, playback: Playback, tapsMs: number[]} | null} */
  #running = null;
  #lastFrameMs = 0;

  /** @param {import("../sound/deck.js").Deck} deck */
  constructor(deck) {
    this.#deck = deck;
    for (const test of TESTS) element(`test-${test}`).onclick = () => this.#start(test);
    element("pad").onpointerdown = (event) => this.tap(event.timeStamp);
    input("video").oninput = () =>
      this.#save(withResult(settings.delays, "slider", input("video").valueAsNumber));
    element("reset-delays").onclick = () => {
      this.#save(NO_DELAYS);
      this.stop();
    };
  }

  get isTapping() {
    return this.#running !== null && this.#running.test !== "slider";
  }

  stop(message = "Start with the click: the audio delay matters most.") {
    this.#running?.playback.pause(performance.now());
    this.#running = null;
    element("pad").classList.remove("lit");
    this.#show(message);
  }

  /** @param {number} nowMs */
  frame(nowMs) {
    const frameMs = nowMs - this.#lastFrameMs;
    this.#lastFrameMs = nowMs;
    if (!this.#running) return;
    const { test, playback } = this.#running;
    // Half a frame ahead, so that the flash falls on the frame nearest to the beat.
    const timeMs =
      playback.tick(nowMs) + frameMs / 2 + (test === "slider" ? settings.delays.drawMs : 0);
    element("pad").classList.toggle(
      "lit",
      test !== "click" && timeMs >= BEAT_MS && fold(timeMs, 0) < FLASH_MS,
    );
  }

  /** @param {number} atMs the event's own timestamp */
  tap(atMs) {
    if (!this.#running || !this.isTapping) return;
    const { test, playback, tapsMs } = this.#running;
    const counted = tapsMs.push(playback.timeAt(atMs)) - WARM_UP_TAPS;
    setText("pad-text", counted > 0 ? `${counted} / ${TAPS}` : "warm up");
    styled(element("pad"), { share: Math.max(counted, 0) / TAPS });
    if (counted < TAPS) return;

    const countedMs = tapsMs.slice(WARM_UP_TAPS);
    const { delayMs, spreadMs, strays, steadiness } = measure(countedMs);
    const dropped = `${strays} stray ${strays === 1 ? "tap" : "taps"} dropped`;
    const detail = `spread ${Math.round(spreadMs)} ms, ${dropped}`;
    if (steadiness) this.#save(withResult(settings.delays, test, delayMs));
    this.stop(
      steadiness
        ? `${signedMs(delayMs)}, ${steadiness} (${detail}). Saved.`
        : `Too uneven to use (${detail}). Nothing was saved; try again.`,
    );
    const dots = countedMs.map((tapMs) =>
      styled(make("i"), { share: fold(tapMs - delayMs, -BEAT_MS / 2) / BEAT_MS }),
    );
    element("taps").replaceChildren(...dots);
    setText("pad-text", steadiness ? signedMs(delayMs) : "?");
    styled(element("pad"), { share: 1 });
  }

  /** @param {Test} test */
  #start(test) {
    this.stop();
    const playback = new Playback(this.#deck, { buffer: null, fromMs: 0 });
    playback.play();
    playback.setCues(test === "flash" ? [] : [{ sound: "click", timesMs: CLICKS_MS }]);
    this.#running = { test, playback, tapsMs: [] };
    this.#show(INSTRUCTIONS[test]);
    // Off the button, so that a last tap of Space does not start the test again.
    element(test === "slider" ? "video" : "pad").focus();
  }

  /** @param {import("../core/calibration.js").Delays} delays */
  #save(delays) {
    remember({ delays });
    showOptions();
  }

  /** @param {string} message */
  #show(message) {
    const test = this.#running?.test;
    setText("calibration-text", message);
    setText("pad-text", this.isTapping ? "tap" : "");
    styled(element("pad"), { share: 0 });
    element("taps").replaceChildren();
    element("video").hidden = test !== "slider";
    input("video").valueAsNumber = settings.delays.drawMs;
    // A flash alone cannot tell the screen's delay from the key's.
    input("test-flash").disabled = settings.delays.clickMs === null;
    for (const it of TESTS) element(`test-${it}`).ariaPressed = String(it === test);
  }
}
