// The game as a whole: which song and chart, which screen, and what each frame does.

import { trackOf } from "./core/track.js";
import { Demo } from "./demo.js";
import { Crowd } from "./draw/crowd.js";
import { Field, throbOf } from "./draw/field.js";
import { Session } from "./session.js";
import { Deck } from "./sound/deck.js";
import { AuthorTools } from "./ui/author.js";
import { Calibration } from "./ui/calibrate.js";
import { Controls } from "./ui/controls.js";
import { canvas, currentScreen, element, setText, show } from "./ui/dom.js";
import { updateHud } from "./ui/hud.js";
import { fillMenu } from "./ui/menu.js";
import { fillResults } from "./ui/results.js";
import { remember, settings } from "./ui/settings.js";

/** @typedef {import("./ui/source.js").Song} Song */

const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");
const TOUCH_ONLY = matchMedia("(hover: none)");

export class Game {
  #deck = new Deck();
  #field = new Field(canvas("field"));
  #crowd = new Crowd(canvas("crowd"));
  calibration = new Calibration(this.#deck);
  controls = new Controls(this.#field, () => this.#session);
  tools = new AuthorTools({
    restart: (placeMs) => this.#restart(placeMs),
    change: (changes) => this.#session?.change(changes),
  });
  #song;
  #track;
  #chosen;
  /** @type {{url: string | undefined, buffer: Promise<AudioBuffer | null>} | null} */
  #audio = null;
  /** @type {Session | null} */
  #session = null;
  /** @type {Demo | null} */
  #demo = null;

  /** @param {Song} song */
  constructor(song) {
    const { charts } = song.file;
    const named = (/** @type {string} */ name) =>
      charts.findIndex((chart) => chart.difficulty === name);
    this.#song = song;
    this.#chosen = [named(settings.difficulty), named("easy")].find((index) => index >= 0) ?? 0;
    this.#track = this.#takeTrack();
  }

  /**
   * Take up a saved chart, at the same difficulty and the same place.
   * @param {Song} song
   */
  async reload(song) {
    const { charts } = song.file;
    if (charts[this.#chosen]?.difficulty !== this.#track.difficulty) {
      const moved = charts.findIndex((chart) => chart.difficulty === this.#track.difficulty);
      this.#chosen = moved >= 0 ? moved : Math.min(this.#chosen, charts.length - 1);
    }
    this.#song = song;
    this.#track = this.#takeTrack();
    const buffer = await this.#buffer();
    if (!this.#session || currentScreen() === "results") return;
    const [before, after] = [this.#session.setup, this.#setup(buffer)];
    const sameSound =
      before.buffer === buffer && JSON.stringify(before.loop) === JSON.stringify(after.loop);
    if (sameSound) this.#session.change({ track: this.#track });
    else this.#restart(undefined, buffer);
  }

  /** @param {number} steps */
  stepDifficulty(steps) {
    const { length } = this.#song.file.charts;
    this.#choose((this.#chosen + steps + length) % length);
  }

  /** @param {import("./ui/dom.js").Screen} screen */
  leaveFor(screen) {
    this.#session?.pause(performance.now());
    this.#session = this.#demo = null;
    this.calibration.stop();
    show(screen);
  }

  async start() {
    const screen = currentScreen();
    const buffer = await this.#buffer();
    if (currentScreen() !== screen) return; // the player moved on while the audio loaded
    this.#session = new Session(this.#deck, this.#setup(buffer));
    this.resume();
  }

  /** An author who is only listening needs no count-in. */
  resume() {
    this.#session?.play({ counted: !this.#session.round.autoplay });
    show("play");
  }

  pause() {
    if (currentScreen() !== "play") return;
    this.controls.releaseAll(performance.now());
    this.#session?.pause(performance.now());
    show("pause");
  }

  /** A loop in autoplay runs on while it can be seen, for an author who is editing beside it. */
  loseFocus() {
    const setup = this.#session?.setup;
    if (document.hidden || !(setup?.autoplay && setup.loop)) this.pause();
    if (currentScreen() === "calibration") this.calibration.stop();
  }

  toggleTools() {
    document.body.classList.toggle("authoring", this.tools.isOpen);
    if (!this.#session) return;
    const { buffer, autoplay, claps, rate, loop } = this.#session.setup;
    const wanted = this.tools.setupFor(buffer);
    if (JSON.stringify(wanted) !== JSON.stringify({ autoplay, claps, rate, loop })) this.#restart();
  }

  /** @param {number} nowMs */
  frame(nowMs) {
    const screen = currentScreen();
    const calm = REDUCED_MOTION.matches;
    const session = this.#session;
    this.#demo ??= new Demo(this.#track, settings.spirits);
    const scene = session?.frame(nowMs) ?? this.#demo.frame(calm ? 0 : nowMs);
    const keys = TOUCH_ONLY.matches ? [] : settings.keys.map((key) => key.name);
    if (!element("field-box").hidden)
      this.#field.draw(scene, { speed: settings.speed, calm, keys }, nowMs);
    this.#crowd.draw(scene.round.judge.fans, this.#track.palette, calm ? 0 : throbOf(scene));
    this.calibration.frame(nowMs);
    if (!session || screen === "results") return;
    updateHud(session);
    if (this.tools.isOpen) this.tools.update(session);
    if (!session.isOver) return;
    if (session.setup.loop) {
      this.#restart();
    } else {
      session.pause(nowMs);
      fillResults(session);
      show("results");
    }
  }

  /** @param {number} index */
  #choose(index) {
    this.#chosen = index;
    this.#track = this.#takeTrack();
    remember({ difficulty: this.#track.difficulty });
  }

  #takeTrack() {
    const track = trackOf(this.#song.file, this.#chosen);
    fillMenu(this.#song.file, track, this.#chosen, (index) => this.#choose(index));
    this.tools.setTrack(track);
    this.#demo = null;
    const url = this.#song.audio[track.audio ?? ""];
    if (!this.#audio || this.#audio.url !== url) this.#audio = { url, buffer: this.#decode(url) };
    return track;
  }

  /** @param {string | undefined} url */
  async #decode(url) {
    setText("audio-note", "Loading the audio…");
    try {
      if (!url) throw new Error("none is at hand");
      const buffer = await this.#deck.decode(url);
      setText("audio-note", "");
      return buffer;
    } catch (error) {
      setText(
        "audio-note",
        `No audio (${/** @type {Error} */ (error).message}), so you play to a metronome.`,
      );
      return null;
    }
  }

  async #buffer() {
    return (await this.#audio?.buffer) ?? null;
  }

  /** @param {AudioBuffer | null} buffer */
  #setup(buffer) {
    const { delays, spirits } = settings;
    return { track: this.#track, buffer, delays, spirits, ...this.tools.setupFor(buffer) };
  }

  /** Begin a new session in the midst of one, playing or paused as that was. */
  #restart(placeMs = this.#session?.placeMs, buffer = this.#session?.setup.buffer ?? null) {
    if (!this.#session) return;
    const { playing } = this.#session;
    this.#session = new Session(this.#deck, this.#setup(buffer), placeMs);
    if (playing) this.resume();
  }
}
