"""What the readers of both generations share."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from chartkit.chart import AudioRef, Place, Reading, Source
from chartkit.formats.draft import Draft
from chartkit.formats.jsontext import JsonText

OPPONENT = "opponent note(s)"
OTHER_LANES = "event(s) or note(s) of other lanes"
KINDS = "special kind(s) of note"


def instrumental(draft: Draft, song_id: str, variation: str = "") -> AudioRef | None:
    """Beside the chart, as in an editor's file, or where a mod keeps it."""
    file = draft.file
    depth = 3 if file.path.absolute().parent.parent.name.lower() == "songs" else 2
    in_mod = f"{'../' * depth}songs/{song_id}"
    stems = [f"Inst-{variation}", "Inst"] if variation else ["Inst"]
    for name in (f"{d}{s}.{x}" for s in stems for d in ("", f"{in_mod}/") for x in ("ogg", "mp3")):
        if found := file.near(name):
            voices = [n for n in found.neighbours() if re.match(r"voices.*\.(ogg|mp3)$", n, re.I)]
            draft.dropped["vocal track(s)"] += len(voices)
            return found.audio(found.path.name)
    is_in_mod = any(folder.name.lower() == "data" for folder in file.path.absolute().parents[:3])
    return file.audio(f"{in_mod}/{stems[0]}.ogg" if is_in_mod else f"{stems[0]}.ogg")


def located(
    reading: Reading, json: JsonText, notes: Sequence[Sequence[Place]], timing: Callable[[], Source]
) -> Reading:
    """The reading with a `locate` that knows where each chart's notes stand in `json`."""

    def locate(place: Place) -> Source:
        match place:
            case ("charts", int(chart), "tones", int(tone), *_):
                return json.locate(notes[chart][tone])
            case ("charts", int(chart), *_) if notes[chart]:
                return json.locate(notes[chart][0][:-1])
            case ("timing", *_):
                return timing()
        return json.locate(())

    return replace(reading, locate=locate)
