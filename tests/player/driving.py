"""A small song, its server, and the game in Chromium on virtual time."""

import shutil
import threading
import wave
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

from chartkit import formats
from chartkit.chart import AudioRef, Chart, ChartSet, Tone
from chartkit.player.server import Server
from chartkit.player.song import Song
from chartkit.timing import TempoMap

VIRTUAL_TIME = Path(__file__).with_name("virtual_time.js")
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def write_song(folder, *, title="Tide", beats=range(2, 10), length_s=8):
    """At 120 BPM from 0 s. Easy has its tones in the four quadrants by turns; hard has one hold."""
    audio = folder / "tide.wav"
    if not audio.exists():
        with wave.open(str(audio), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(bytes([0, 16] * 10 + [0, 240] * 10) * 400 * length_s)
    tones = tuple(Tone(Fraction(beat), at % 4) for at, beat in enumerate(beats))
    hold = Tone(Fraction(2), 1, hold_beats=Fraction(4))
    charts = Chart("easy", "easy", tones), Chart("hard", "hard", (hold,))
    chart_set = ChartSet(TempoMap.steady(120), charts, title, title, audio=AudioRef(str(audio)))
    formats.save(chart_set, folder / "tide.chart.json", force=True)
    return folder / "tide.chart.json"


@contextmanager
def serving(path):
    with Server(Song(path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Game:
    """A page of the game, and the errors and requests that it has made."""

    def __init__(self, context, url, *, virtual=True):
        self.page = context.new_page()
        self.errors, self.requests = [], []
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("request", lambda request: self.requests.append(request.url))
        if virtual:
            self.page.add_init_script(path=VIRTUAL_TIME)
        self.page.goto(url)
        self.wait_for("menu")

    @property
    def screen(self):
        return self.page.evaluate("document.body.dataset.screen")

    @property
    def now_ms(self):
        return self.page.evaluate("performance.now()")

    def wait_until(self, condition):
        # On a timer, since frames come only when a test asks for them.
        self.page.wait_for_function(f"() => {condition}", polling=50)

    def wait_for(self, screen):
        self.wait_until(f"document.body.dataset.screen === '{screen}'")

    def text(self, id):
        return self.page.text_content(f"#{id}")

    def number(self, id):
        return int(self.text(id).replace(",", ""))

    def start(self):
        self.page.keyboard.press("Enter")
        self.wait_for("play")

    def run_until(self, now_ms, frame_ms=2000):
        self.page.evaluate(f"virtual.runUntil({now_ms}, {frame_ms})")

    def run(self, for_ms, frame_ms=2000):
        self.run_until(self.now_ms + for_ms, frame_ms)

    def sounds(self, kind):
        return [sound for sound in self.page.evaluate("virtual.started") if sound["kind"] == kind]

    def when(self, song_ms):
        """When a place in the song sounds, by what the page last asked of Web Audio."""
        song = self.sounds("song")[-1]
        return song["atMs"] + (song_ms - song["offsetMs"]) / song["rate"]

    def run_to(self, song_ms, frame_ms=2000):
        self.run_until(self.when(song_ms), frame_ms)
