"""What a frame of the game costs in script, for a short expert chart and a very long one.

    python -m tools.game_frames

Autoplay plays ten tones a second, with holds, X2 windows, claps and spirits, in real time from the
middle of the song. The cost is the main thread's CPU time in script, as Chromium counts it.
"""

import random
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

from chartkit import formats
from chartkit.chart import Chart, ChartSet, Tone, X2Window
from chartkit.timing import TempoMap
from tests.player.driving import CHROMIUM, OFFLINE, Game, serving

BPM = 150
FRAMES = 300
WAIT_FOR_FRAMES = "async n => { while (n--) await new Promise(requestAnimationFrame) }"


def expert_chart(minutes: int) -> ChartSet:
    beats = minutes * BPM
    pitches = random.Random(0)
    tones = tuple(
        Tone(Fraction(step, 4), step % 4, Fraction(step % 7 == 0, 2), pitches.randrange(12))
        for step in range(4 * beats)
    )
    x2 = tuple(X2Window(Fraction(at), Fraction(at + 24), at % 3) for at in range(0, beats, 32))
    return ChartSet(TempoMap.steady(BPM), (Chart("expert", "expert", tones, x2),))


def script_ms_per_frame(browser: Browser, url: str) -> float:
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        game = Game(context, url, virtual=False)
        game.page.check("#spirits")
        game.page.check("#tools")
        game.start()
        game.page.check("#autoplay")
        game.page.click("#timeline")
        game.page.evaluate(WAIT_FOR_FRAMES, 30)
        inspector = context.new_cdp_session(game.page)
        inspector.send("Performance.enable", {"timeDomain": "threadTicks"})
        game.page.evaluate(WAIT_FOR_FRAMES, FRAMES)
        metrics = inspector.send("Performance.getMetrics")["metrics"]
        if game.errors or game.screen != "play" or not game.number("score"):
            raise SystemExit(f"the game did not play throughout: {game.errors}")
    return 1000 * next(m["value"] for m in metrics if m["name"] == "ScriptDuration") / FRAMES


def main() -> None:
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        for minutes in (5, 60):
            chart_set, path = expert_chart(minutes), Path(folder, f"{minutes}.chart.json")
            formats.save(chart_set, path)
            with serving(path) as server:
                cost_ms = script_ms_per_frame(browser, server.url)
            print(f"{minutes} minutes, {len(chart_set.charts[0].tones):,} tones: {cost_ms:.2f} ms")
        browser.close()


if __name__ == "__main__":
    main()
