// The song clock: smooth like the frame timer, true like the audio's playhead.
//
// `nowMs` and `atMs` are readings of the frame timer; all other times are song time.
//
// Say the playhead moves every 100 ms and the frame timer is 1% fast. The clock gains 1 ms between
// readings and loses half of its lead every 60 ms, so it stays under 2 ms ahead at any frame rate.

const HALF_LIFE_MS = 60;
const SNAP_MS = 50; // a larger gap is no drift, and no frame's worth of staleness either
const MIN_COAST_MS = 120; // any longer with no new reading is a stall

export class SongClock {
  /** The time at the last tick. It only grows, and counts on through the laps of a loop. */
  timeMs;
  #rate;
  #loopMs;
  #running = false;
  #tickedAtMs = 0;
  #playheadMs = NaN;
  #anchor = { timeMs: 0, atMs: 0, sure: false };
  #steadySince = this.#anchor;
  #stepMs = 0;
  #coastMs = MIN_COAST_MS;
  #snapping = true;

  /**
   * A clock that stands at `timeMs`. To seek, make a new one.
   * @param {number} timeMs
   * @param {{rate?: number, loopMs?: number}} [options] the playback rate; the length of the loop
   */
  constructor(timeMs, { rate = 1, loopMs = 0 } = {}) {
    this.timeMs = timeMs;
    this.#rate = rate;
    this.#loopMs = loopMs;
  }

  get running() {
    return this.#running;
  }

  /** @param {number} nowMs */
  resume(nowMs) {
    this.#running = this.#snapping = true;
    this.#tickedAtMs = nowMs;
    this.#anchor = { timeMs: this.timeMs, atMs: nowMs, sure: false };
  }

  /** @param {number} nowMs */
  pause(nowMs) {
    this.tick(nowMs);
    this.#running = false;
  }

  /**
   * Take a reading of the playhead. One that has not moved says nothing new.
   * @param {number} playheadMs
   * @param {number} atMs its timestamp or, if it has none, the time of polling
   */
  read(playheadMs, atMs) {
    const isNew = playheadMs !== this.#playheadMs;
    this.#playheadMs = playheadMs;
    if (!isNew || !this.#running) return;
    // The nearest lap: only a jump back of more than half the loop is the loop coming round.
    const laps = this.#loopMs && Math.round((this.timeAt(atMs) - playheadMs) / this.#loopMs);
    const timeMs = playheadMs + laps * this.#loopMs;
    // After frozen frames a polled reading may be a whole step stale: snap to the next one too.
    const sure = atMs - this.#tickedAtMs < MIN_COAST_MS;
    if (sure && this.#anchor.sure) this.#stepMs = timeMs - this.#anchor.timeMs;
    const ageMs = Math.max(this.#tickedAtMs - atMs, 0);
    this.#coastMs = ageMs + Math.max(MIN_COAST_MS, (1.2 * this.#stepMs) / this.#rate);
    this.#anchor = { timeMs: timeMs + (sure ? 0 : this.#stalenessMs(timeMs, atMs)), atMs, sure };
  }

  /**
   * How far the song has gone past a reading, if it kept its pace while the frames were frozen.
   * @param {number} timeMs
   * @param {number} atMs
   */
  #stalenessMs(timeMs, atMs) {
    const [first, last] = [this.#steadySince, this.#anchor];
    const pace = (last.timeMs - first.timeMs) / (last.atMs - first.atMs) || this.#rate;
    const dueMs = this.timeMs + (atMs - this.#tickedAtMs) * pace;
    return Math.max(Math.min(dueMs - timeMs, this.#stepMs), 0);
  }

  /**
   * Move on to a frame, and return its song time.
   * @param {number} nowMs
   */
  tick(nowMs) {
    if (!this.#running || nowMs < this.#tickedAtMs) return this.timeMs;
    const sinceMs = nowMs - this.#anchor.atMs;
    const stalled = sinceMs > this.#coastMs;
    const targetMs = this.#anchor.timeMs + Math.min(sinceMs, this.#coastMs) * this.#rate;
    const gapMs = targetMs - this.timeAt(nowMs);
    const lost = stalled || !this.#anchor.sure;
    this.#snapping ||= lost || Math.abs(gapMs) > SNAP_MS;
    if (this.#snapping) this.#steadySince = this.#anchor;

    const keptShare = this.#snapping ? 0 : 0.5 ** ((nowMs - this.#tickedAtMs) / HALF_LIFE_MS);
    // Where the audio is behind, the clock stands until the audio has caught up.
    this.timeMs = Math.max(this.timeMs, targetMs - gapMs * keptShare);
    if (!lost && targetMs >= this.timeMs) this.#snapping = false;
    this.#tickedAtMs = nowMs;
    return this.timeMs;
  }

  /**
   * The song time of a moment between frames, such as the timestamp of a key event.
   * @param {number} atMs
   */
  timeAt(atMs) {
    return this.timeMs + (this.#running ? (atMs - this.#tickedAtMs) * this.#rate : 0);
  }
}
