"""The game in Chromium. Most tests run on virtual time: see virtual_time.js."""

from pathlib import Path

import pytest

from chartkit import exports, formats, pipeline
from chartkit.formats import engine
from tests.player.driving import serving, write_song

SAMPLE = Path(__file__).parents[2] / "sample_songs" / "neon-tide.ogg"
GRADES = ("perfect", "great", "good", "miss")
BEAT_MS = 625  # of calibration
MARKUP = '</script><img src=x onerror="window.ran=1"><!-- <script> & 日本語'


@pytest.fixture
def url(chart):
    with serving(chart) as server:
        yield server.url


@pytest.fixture
def game(open_game, url):
    return open_game(url)


def finish(game):
    game.run(20_000, frame_ms=20_000)
    assert game.screen == "results"
    return [game.number(f"count-{grade}") for grade in GRADES]


def start_autoplay(game):
    game.page.keyboard.press("t")
    game.start()
    game.page.keyboard.press("a")


def test_autoplay_collects_a_sample_song_for_exactly_the_score_of_the_rules(open_game, tmp_path):
    chart = tmp_path / "sample.chart.json"
    formats.save(pipeline.generate(SAMPLE), chart)
    expert = engine.document(formats.load(chart))["charts"][-1]
    tones = expert["tones"]
    factors = [
        1
        + any(
            window["start_ms"] <= tone["time_ms"] < window["end_ms"]
            and window["quadrant"] in (None, tone["quadrant"])
            for window in expert["x2"]
        )
        for tone in tones
    ]
    points = [300 + 20 * int(tone["hold_ms"] // 100) for tone in tones]
    fans = len(tones) // 25 * 20
    assert fans and 2 in factors

    with serving(chart) as server:
        game = open_game(server.url)
        game.page.get_by_text("expert").first.click()
        start_autoplay(game)
        game.run_to(tones[-1]["time_ms"], frame_ms=3000)
        assert finish(game) == [len(tones), 0, 0, 0]
    assert game.number("results-fans") == fans
    assert game.number("total") == sum(map(int.__mul__, points, factors)) + 100 * fans
    assert (game.text("results-accuracy"), game.text("rank")) == ("100.0%", "S")


def test_real_keys_are_judged_at_their_own_timestamps(game):
    game.start()
    for key, song_ms in [("d", 1010), ("f", 1430), ("j", 2120), ("d", 2500)]:
        game.run_to(song_ms)
        game.page.keyboard.press(key)
    game.run_to(3100)
    game.page.evaluate("virtual.eventAgeMs = 90")  # made at 3010, and delivered late
    game.page.keyboard.press("d")
    assert finish(game) == [2, 1, 1, 4]
    assert game.number("total") == 900
    assert game.text("errors").startswith("mean +1")
    assert game.page.locator("#histogram i[title='+10 ms: 2']").count() == 1


def test_the_browsers_own_audio_clock_carries_a_song_to_its_end(open_game, tmp_path):
    with serving(write_song(tmp_path, beats=[1], length_s=1)) as server:
        game = open_game(server.url, virtual=False, viewport={"width": 320, "height": 240})
        game.start()
        game.wait_for("results")
    assert (game.text("audio-note"), game.number("count-miss")) == ("", 1)


def test_losing_focus_pauses_and_resuming_counts_in_where_it_stood(game):
    game.page.keyboard.press("ArrowDown")
    game.start()
    game.run_to(1000)
    game.page.keyboard.down("f")
    game.run_to(1750)
    game.page.evaluate("dispatchEvent(new Event('blur'))")
    game.page.keyboard.up("f")
    game.run(5000)
    assert (game.screen, game.number("score")) == ("pause", 300 + 7 * 20)

    earlier = len(game.sounds("cue"))
    game.page.keyboard.press("Escape")
    game.page.keyboard.down("f")  # the hold is taken up again during the count-in
    game.run_to(1750, frame_ms=500)
    clicks_ms = [cue["atMs"] - game.when(2000) for cue in game.sounds("cue")[earlier:]]
    assert clicks_ms == pytest.approx([-2000, -1500, -1000, -500])
    assert game.sounds("song")[-1]["offsetMs"] == pytest.approx(1750)
    assert finish(game) == [1, 0, 0, 0]
    assert game.number("total") == 300 + 20 * 20


def test_touch_plays_on_a_phone(open_game, url):
    phone = {"width": 360, "height": 640}
    game = open_game(url, viewport=phone, has_touch=True, is_mobile=True, reduced_motion="reduce")
    still = []
    game.wait_until("document.getElementById('field').width !== 300")
    for _ in range(2):
        game.run(230)
        still.append(game.page.evaluate("document.getElementById('crowd').toDataURL()"))
    assert still[0] == still[1]

    game.page.tap("#menu-main")
    game.wait_for("play")
    box = game.page.locator("#field").bounding_box()
    assert box["width"] > 340 and box["y"] + box["height"] < phone["height"]
    for at, (x, y) in enumerate([(0.2, 1.1), (0.3, 0.3), (0.9, 0.1), (0.7, 0.7)]):
        game.run_to(1000 + 500 * at)
        game.page.touchscreen.tap(box["x"] + x * box["width"], box["y"] + y * box["height"])
    game.page.tap("#pause-button")
    game.run(1)
    assert (game.screen, game.number("score")) == ("pause", 1200)


def test_keys_and_calibration_are_remembered_on_another_port_and_shift_judging(
    game, open_game, chart
):
    page = game.page
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("button", name="Bottom left").click()
    page.keyboard.press("a")
    page.get_by_role("button", name="Calibrate").click()
    for test, late_ms in [("click", 150), ("flash", 50)]:
        page.click(f"#test-{test}")
        first_ms = game.sounds("cue")[-1]["atMs"] if test == "click" else game.now_ms + 60
        for beat in range(1, 37):
            game.run_until(first_ms + beat * BEAT_MS + late_ms + (200 if beat == 9 else 0))
            page.keyboard.press("a")
        assert "very steady (spread 0 ms, 1 stray tap dropped)" in game.text("calibration-text")

    with serving(chart) as server:
        again = open_game(server.url)
        assert again.text("delays") == "Audio +150 ms · video \N{MINUS SIGN}100 ms"
        again.start()
        again.run_to(1150)
        again.page.keyboard.press("a")
        assert finish(again) == [1, 0, 0, 7]


def test_an_author_seeks_loops_and_slows_down_with_claps_on_the_tones(game):
    page = game.page
    start_autoplay(game)
    page.click("#timeline", position={"x": 250, "y": 20})
    game.run(1)
    assert (game.text("bar"), game.sounds("song")[-1]["offsetMs"]) == ("Bar 2", 2000)

    page.keyboard.press("[")
    page.keyboard.press("]")
    earlier = len(game.sounds("cue"))
    page.select_option("#rate", "0.5")
    song = game.sounds("song")[-1]
    assert (song["loopMs"], song["rate"]) == ([2000, 4000], 0.5)
    page.evaluate("dispatchEvent(new Event('blur'))")
    game.run_to(6100, frame_ms=1000)
    assert (game.screen, game.text("bar"), game.number("score")) == ("play", "Bar 2", 9 * 300)
    claps_ms = [cue["atMs"] for cue in game.sounds("cue")[earlier:]]
    assert claps_ms[:9] == pytest.approx([game.when(2000 + 500 * beat) for beat in range(9)])


def test_a_save_reloads_in_place_and_a_broken_one_keeps_the_last_good_chart(game, chart):
    start_autoplay(game)
    game.run_to(3200)
    chart.write_text("{", "utf-8")
    game.wait_until("document.getElementById('trouble').textContent.includes('tide.chart.json')")
    game.run_to(3700)
    assert game.number("score") == 6 * 300

    write_song(chart.parent, title="Ebb", beats=[2, 8, 9, 10])
    game.wait_until("document.getElementById('title').textContent === 'Ebb'")
    assert game.text("trouble") == ""
    assert len(game.sounds("song")) == 1  # the music never broke off
    assert finish(game) == [3, 0, 0, 0]


def test_the_spirits_mode_steps_through_the_palette(game):
    game.page.check("#spirits")
    game.start()
    for key in ("x", "x", "z", "Space"):
        game.page.keyboard.press(key)
    game.run_to(2000, frame_ms=500)
    assert game.page.text_content("#swatches .chosen") == "D"


def test_a_chart_with_no_audio_plays_to_a_metronome(open_game, chart):
    chart.with_name("tide.wav").unlink()
    with serving(chart) as server:
        game = open_game(server.url)
        game.start()
        game.run(4000, frame_ms=500)
    assert "metronome" in game.text("audio-note")
    clicks_ms = sorted(cue["atMs"] for cue in game.sounds("cue"))
    assert [at_ms - clicks_ms[0] for at_ms in clicks_ms[:8]] == pytest.approx(range(0, 4000, 500))


def test_the_export_plays_from_disk_with_no_network_and_markup_stays_text(open_game, tmp_path):
    chart_set = formats.load(write_song(tmp_path, title=MARKUP))
    url = exports.export(chart_set, "html", tmp_path / "out", name="tide").path.as_uri()
    game = open_game(url, offline=True)
    start_autoplay(game)
    assert finish(game) == [8, 0, 0, 0]
    assert len(game.sounds("song")) == 1
    assert [game.text(id) for id in ("title", "artist", "results-title")] == [MARKUP] * 3
    assert game.page.evaluate("[window.ran, document.images.length]") == [None, 0]
    assert [request for request in game.requests if not request.startswith("data:")] == [url]


RENDER_DECK = """async () => {
  const sampleRate = 8000;
  const context = new OfflineAudioContext(2, 10 * sampleRate, sampleRate);
  context.resume = () => {};
  window.AudioContext = function () { return context; };
  const { Deck } = await import("./sound/deck.js");

  // The song is one tick at 1.25 s, on the right. Cues sound on both sides.
  const buffer = new AudioBuffer({ numberOfChannels: 2, length: 3 * sampleRate, sampleRate });
  buffer.getChannelData(1)[1.25 * sampleRate] = 1;
  const deck = new Deck();
  const loop = { start_ms: 1000, end_ms: 2000.3 };
  deck.play({ buffer, fromMs: 2100.3, waitMs: 500, rate: 0.5, loop });
  for (const lap of [1, 2, 3, 4, 5]) deck.cue("click", 1250 + lap * 1000.3);

  const sound = await context.startRendering();
  const [cues, both] = [0, 1].map((channel) => sound.getChannelData(channel));
  const onsetsMs = (samples) => {
    const loudMs = [...samples.keys()].filter((at) => samples[at] > 0.3).map((at) => at / 8);
    return loudMs.filter((atMs, at) => !(atMs - loudMs[at - 1] < 100));
  };
  return [onsetsMs(both.map((sample, at) => sample - cues[at])), onsetsMs(cues)];
}"""


def test_cues_land_on_the_songs_own_sound_through_a_slowed_loop(open_game, url):
    ticks_ms, cues_ms = open_game(url, virtual=False).page.evaluate(RENDER_DECK)
    assert len(ticks_ms) == 5
    assert cues_ms == pytest.approx(ticks_ms, abs=0.5)
