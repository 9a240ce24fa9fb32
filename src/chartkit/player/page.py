"""The game, a chart and its audio as one HTML file that needs no network."""

import json
import posixpath
import re
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from chartkit.player import static_files

_ENTRY = '<script type="module" src="main.js"></script>'
_STYLESHEET = re.compile(r'<link rel="stylesheet" href="([^"]+)">')
_RELATIVE_IMPORT = re.compile(r' from "(\.[^"]+)";$', re.MULTILINE)


def one_file_html(engine_document: Mapping[str, Any], audio: bytes | Mapping[str, bytes]) -> str:
    """The page, to be written as UTF-8.

    `audio` is the song in a form that browsers decode or, where charts have audio of their own,
    the bytes for each `audio` that the document names. A chart with none plays to a metronome.
    """
    if isinstance(audio, bytes):
        audio = {engine_document.get("audio") or "": audio}
    texts = {name: path.read_text("utf-8") for name, path in static_files().items()}
    modules = {
        f"game/{name}": _data_url("text/javascript", _relocated(name, text).encode())
        for name, text in texts.items()
        if name.endswith(".js")
    }
    urls = {name: _data_url("audio/ogg", data) for name, data in audio.items() if data}
    song = {"file": engine_document, "audio": urls}
    scripts = (
        f'<script type="importmap">{_script_json({"imports": modules})}</script>\n'
        f'<script type="application/json" id="song">{_script_json(song)}</script>\n'
        '<script type="module">import "game/main.js";</script>'
    )
    page = _STYLESHEET.sub(lambda link: f"<style>\n{texts[link[1]]}</style>", texts["index.html"])
    return page.replace(_ENTRY, scripts)


def _relocated(name: str, source: str) -> str:
    """A module at a data: URL has no folder, so its imports go through the import map."""

    def mapped(found: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join("game", posixpath.dirname(name), found[1]))
        return f' from "{target}";'

    return _RELATIVE_IMPORT.sub(mapped, source)


def _data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode()}"


def _script_json(value: object) -> str:
    """JSON with no `<` in it, so that no title can end the script element or open a comment."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
