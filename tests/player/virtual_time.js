// Put before the page's own scripts by the browser tests. Frames, the audio clock and event
// timestamps all follow a time that moves only when a test says so, however slow the machine is.
(() => {
  let nowMs = 1000;
  let waiting = [];
  const started = [];
  const start = AudioBufferSourceNode.prototype.start;
  const read = (object, name, get) => Object.defineProperty(object, name, { get });

  performance.now = () => nowMs;
  window.requestAnimationFrame = (callback) => waiting.push(callback);
  read(Event.prototype, "timeStamp", () => nowMs - window.virtual.eventAgeMs);
  read(BaseAudioContext.prototype, "currentTime", () => nowMs / 1000);
  AudioContext.prototype.resume = async () => {};
  AudioContext.prototype.getOutputTimestamp = () => ({
    contextTime: nowMs / 1000,
    performanceTime: nowMs,
  });
  AudioBufferSourceNode.prototype.start = function (atS, offsetS = 0) {
    const { buffer, loop, loopStart, loopEnd, playbackRate } = this;
    started.push({
      kind: buffer.duration > 1 ? "song" : "cue",
      atMs: atS * 1000,
      offsetMs: offsetS * 1000,
      rate: playbackRate.value,
      loopMs: loop ? [loopStart * 1000, loopEnd * 1000] : null,
    });
    start.call(this, atS, offsetS);
  };

  window.virtual = {
    /** Every sound that the page has scheduled. */
    started,
    /** How long before its delivery each input event happened. */
    eventAgeMs: 0,
    runUntil(untilMs, frameMs) {
      while (nowMs < untilMs) {
        nowMs = Math.min(nowMs + frameMs, untilMs);
        const callbacks = waiting;
        waiting = [];
        for (const callback of callbacks) callback(nowMs);
      }
    },
  };
})();
