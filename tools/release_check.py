"""Installs chartkit as users do, outside the checkout, and charts, exports and plays a song.

python -m tools.release_check [PYTHON...]

For each Python, it installs a wheel of the last commit and then that commit from git.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

ROOT = Path(__file__).parents[1]
SONG = ROOT / "sample_songs" / "neon-tide.ogg"
# An ASCII locale, and no way back to the checkout.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
    "LC_ALL": "C",
    "PYTHONUTF8": "0",
    "PYTHONCOERCECLOCALE": "0",
}


def run(*command: object, folder: Path) -> float:
    """The seconds that it took."""
    line = list(map(str, command))
    started = time.perf_counter()
    done = subprocess.run(line, cwd=folder, env=ENVIRONMENT, capture_output=True)
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace")
        sys.exit(f"{' '.join(line)} exited {done.returncode}:\n{output[-3000:]}")
    return time.perf_counter() - started


def require(condition: object, failure: str) -> None:
    if not condition:
        sys.exit(failure)


def check_commands(chartkit: Path, folder: Path) -> str:
    songs = folder / "songs"
    songs.mkdir(parents=True)
    for name in ("song.ogg", "Zoë 夜.ogg", "third.ogg"):
        shutil.copy(SONG, songs / name)
    first_s = run(chartkit, "generate", "song.ogg", folder=songs)
    later_s = run(chartkit, "generate", "song.ogg", "--force", folder=songs)
    run(chartkit, "generate", ".", "--format", "engine", folder=songs)
    require(len(list(songs.glob("*.engine.json"))) == 3, "the batch left a song out")
    run(chartkit, "validate", "--strict", ".", folder=songs)
    run(chartkit, "export", "song.chart.json", "--format", "html", folder=songs)
    page_bytes = (songs / "song.html").stat().st_size
    require(page_bytes > SONG.stat().st_size, "the page is too small to hold the song")

    play = [chartkit, "play", "song.chart.json", "--no-browser"]
    with subprocess.Popen(play, cwd=songs, env=ENVIRONMENT, stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().decode().strip()
            require(address, "play printed no address")
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(address, timeout=30) as page:
                require(b"<script" in page.read(), "play served no game")
        finally:
            server.terminate()
    return f"the first generate took {first_s:.2f} s, the second {later_s:.2f} s"


def check_python(python: Path, scratch: Path) -> None:
    run(python, "-m", "venv", "venv", folder=scratch)
    scripts = scratch / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip = scripts / "pip"
    repository = f"git+{ROOT.as_uri()}"
    run(pip, "wheel", "--no-deps", repository, folder=scratch)
    for kind, source in (("wheel", next(scratch.glob("*.whl"))), ("git", repository)):
        run(pip, "install", source, folder=scratch)
        print(f"{python}, {kind}: ok;", check_commands(scripts / "chartkit", scratch / kind))
        run(pip, "uninstall", "--yes", "chartkit", folder=scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="*", default=[sys.executable], metavar="PYTHON")
    for python in parser.parse_args().pythons:
        with tempfile.TemporaryDirectory() as scratch:
            check_python(Path(shutil.which(python) or python).absolute(), Path(scratch))


if __name__ == "__main__":
    main()
