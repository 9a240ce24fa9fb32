"""`chartkit play`: the game, in a browser."""

from contextlib import suppress
from pathlib import Path

import click

from chartkit.errors import printable

_VIDEO_SUFFIXES = (".mka", ".mkv", ".mov", ".mp4", ".webm")  # not sought in folders, but charted


@click.command("play", short_help="Play a chart, or a song, in the browser.")
@click.argument("path", metavar="CHART|AUDIO", type=click.Path(path_type=Path))
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    help="The port on 127.0.0.1 to serve from; by default, any that is free.",
)
@click.option("--no-browser", is_flag=True, help="Print the address, and open nothing.")
def command(path: Path, port: int, no_browser: bool) -> None:
    """Play a chart of any format in the browser. Audio is charted first, in memory.

    The page takes up the chart again whenever it is saved. Ctrl+C stops.
    """
    import threading
    import webbrowser

    from chartkit.audio import is_audio
    from chartkit.player.server import Server
    from chartkit.player.song import Song

    if (is_audio(path) or path.suffix.lower() in _VIDEO_SUFFIXES) and not path.is_dir():
        from chartkit.pipeline import generate

        song = Song(path, generate)
    else:
        song = Song(path)
    with Server(song, port) as server, suppress(KeyboardInterrupt):
        click.echo(f"Playing {printable(song.title or path.name)}. Ctrl+C stops.", err=True)
        click.echo(server.url)
        if not no_browser:
            # Opening some browsers blocks until they close.
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        server.serve_forever()
