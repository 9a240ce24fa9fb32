import os
import sys
from pathlib import Path

import pytest

from chartkit.audio import is_audio
from chartkit.batch.debris import sweeping
from chartkit.batch.targets import place_outputs
from chartkit.batch.walk import find_sources

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def found(*inputs, skip=None):
    sources = find_sources(list(map(Path, inputs)), is_audio, skip=skip and Path(skip))
    return [source.path.as_posix() for source in sources]


def outputs(*inputs, out=None):
    sources = find_sources(list(map(Path, inputs)), is_audio)
    targets = place_outputs(sources, out and Path(out), lambda path: path.stem)
    return [(target.folder / target.name).as_posix() for target in targets]


def test_a_tree_gives_its_songs_and_no_debris():
    songs = ["in/...And Justice/a.ogg", "in/.hack.mp3", "in/B.MP3", "in/x.ogg/c.wav"]
    make(*songs, "in/._B.MP3", "in/cover.jpg", "in/.git/a.ogg", "in/__MACOSX/a.ogg")
    make("in/.99 Balloons.part/a.ogg")
    assert found("in") == songs


def test_a_named_file_is_taken_whatever_it_is_and_once():
    make("in/a.ogg", "in/b.xyz")
    assert found("in/b.xyz", "gone.ogg", "in", "in/../in/a.ogg") == [
        "in/b.xyz",
        "gone.ogg",
        "in/a.ogg",
    ]


def test_the_output_folder_is_not_searched_unless_it_is_the_input():
    make("in/a.ogg", "in/out/a/song.ogg")
    assert found("in", skip="in/out") == ["in/a.ogg"]
    assert found("in/out", skip="in/out") == ["in/out/a/song.ogg"]


@needs_links
def test_links_are_followed_but_not_round_and_round():
    make("in/real/a.ogg", "elsewhere/b.ogg", "neighbour/c.ogg")
    links = {"alias": "real", "real/loop": "..", "up": "..", "away": "../elsewhere", "me": "me"}
    for name, target in (links | {"link.ogg": "real/a.ogg"}).items():
        Path("in", name).symlink_to(target)
    assert found("in") == ["in/away/b.ogg", "in/link.ogg", "in/real/a.ogg"]


def test_an_unreadable_folder_is_not_passed_over_in_silence(monkeypatch):
    make("in/a.ogg", "in/locked/b.ogg")
    scandir = os.scandir

    def refusing(folder):
        if Path(folder).name == "locked":
            raise PermissionError
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refusing)
    assert found("in") == ["in/a.ogg", "in/locked"]


def test_outputs_go_beside_their_songs_or_mirror_the_tree():
    make("in/a.ogg", "in/x/b.ogg", "c.ogg")
    assert outputs("in", "c.ogg") == ["in/a", "in/x/b", "c"]
    assert outputs("in", "c.ogg", out="o") == ["o/a", "o/x/b", "o/c"]


def test_songs_with_one_stem_keep_their_suffixes():
    assert outputs("a.ogg", "A.mp3", "b.ogg") == ["a.ogg", "A.mp3", "b"]


def test_songs_with_one_name_keep_their_folders():
    make("x/song.ogg", "y/deep/song.ogg")
    assert outputs("x", "y/deep/song.ogg", out="o") == ["o/x/song", "o/y/deep/song"]


def test_files_with_one_name_do_not_meet_where_their_outputs_differ():
    sources = find_sources([Path("x/notes.chart"), Path("y/notes.chart")], bool)
    targets = place_outputs(sources, Path("o"), lambda path: path.parent.name)
    assert [(target.folder / target.name).as_posix() for target in targets] == ["o/x", "o/y"]


def test_no_two_outputs_are_one_file_on_any_system():
    placed = outputs("a.ogg", "A.ogg", "a.ogg.wav", "é.ogg", "e\u0301.ogg", out="o")
    assert placed == ["o/2-a.ogg", "o/3-A.ogg", "o/a.ogg", "o/é.ogg", "o/2-e\u0301.ogg"]


def test_sweeping_takes_old_partial_files_only():
    make(".chartkit-old.part", ".chartkit-busy.part", "mine.part")
    for name in (".chartkit-old.part", "mine.part"):
        os.utime(name, (0, 0))
    with sweeping([Path(), Path("not there")]):
        os.utime(".chartkit-busy.part", (2**32, 2**32))
    assert {path.name for path in Path().iterdir()} == {".chartkit-busy.part", "mine.part"}
