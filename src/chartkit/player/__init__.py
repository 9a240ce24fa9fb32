"""The browser game: its files, the server behind `chartkit play`, and the one-file export."""

from pathlib import Path

STATIC = Path(__file__).with_name("static")


def static_files() -> dict[str, Path]:
    """The game's files, by their paths as the page names them."""
    paths = sorted(path for kind in ("html", "css", "js") for path in STATIC.rglob(f"*.{kind}"))
    return {path.relative_to(STATIC).as_posix(): path for path in paths}
