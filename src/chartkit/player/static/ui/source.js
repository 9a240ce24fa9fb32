// Where the song comes from: the page itself in a one-file export, or else `chartkit play`, which
// is asked twice a second whether the chart has been saved.

/**
 * @typedef {object} Song
 * @property {import("../core/track.js").EngineFile} file the last good chart
 * @property {Record<string, string>} audio a URL for each `audio` of the file that is at hand
 * @property {string} [version] changes with `file`
 * @property {string} [error] why the chart on disk cannot be used
 */

const POLL_MS = 500;

/**
 * @param {(song: Song) => void} onSong called at first, and after each good save
 * @param {(trouble: string) => void} onTrouble called with "" when all is well
 */
export async function watchSong(onSong, onTrouble) {
  const embedded = document.getElementById("song")?.textContent;
  if (embedded) return onSong(JSON.parse(embedded));
  let version = "";
  for (;;) {
    /** @type {Song | null} */
    const song = await fetch(`song.json?have=${version}`)
      .then((response) => response.json())
      .catch(() => null);
    if (!song) onTrouble("chartkit play has stopped, so saved edits no longer arrive.");
    else onTrouble(song.error ? `${song.error}\nStill playing the last good chart.` : "");
    if (song?.file) {
      version = song.version ?? version;
      onSong(song);
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
