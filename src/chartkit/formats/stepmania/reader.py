"""Reading .sm and .ssc, and correcting their offsets in place."""

from dataclasses import replace
from typing import NamedTuple

from chartkit.audio import AUDIO_SUFFIXES
from chartkit.chart import AudioRef, Chart, Place, Reading, Section
from chartkit.formats.draft import Draft, number, optional_number, preview_s, tier_of
from chartkit.formats.losses import PICTURES
from chartkit.formats.points import size_of
from chartkit.formats.source import File
from chartkit.formats.stepmania.msd import Msd, Tag
from chartkit.formats.stepmania.notes import LAYOUTS, read_tones, unjudged_in
from chartkit.formats.stepmania.pack import FIRST_LINE, SLOTS, bias_s
from chartkit.formats.stepmania.timing import SPLIT_TAGS, Tags, TimingReader, on_row
from chartkit.formats.text import quoted, shifted_decimal
from chartkit.timing import MAX_BEATS, TempoMap, Warp

_SM_FIELDS = ("STEPSTYPE", "DESCRIPTION", "DIFFICULTY", "METER", "RADARVALUES", "NOTES")
_PICTURE_TAGS = ("BANNER", "BACKGROUND", "JACKET", "CDTITLE", "BGCHANGES", "FGCHANGES")
_TAG_ALIASES = {"FREEZES": "STOPS", "NOTES2": "NOTES"}
_SLOT_OF = {
    alias: slot
    for slot, aliases in {
        "Beginner": "beginner",
        "Easy": "easy basic light",
        "Medium": "medium another trick standard difficult",
        "Hard": "hard ssr maniac heavy",
        "Challenge": "challenge smaniac expert oni",
    }.items()
    for alias in aliases.split()
}
_TIER_OF = {slot: tier for tier, slot in SLOTS.items()}


class _Timing(NamedTuple):
    tempo_map: TempoMap
    fakes: list[Warp]


class _Simfile:
    """The tags, sorted into the song's and each chart's."""

    def __init__(self, file: File) -> None:
        self.msd = msd = Msd(file)
        self.is_ssc = file.path.suffix.lower() == ".ssc"
        self.draft = Draft(file, "ssc" if self.is_ssc else "sm")
        self.song: Tags = {}
        self.charts: list[Tags] = []
        tags = self.song
        for tag in msd.tags:
            name = _TAG_ALIASES.get(tag.name, tag.name)
            if name == "NOTEDATA":
                self.charts.append(tags := {name: tag})
            elif name == "NOTES" and tags is self.song:
                self._add_sm_chart(tag)
            else:
                tags[name] = tag
        if not msd.tags:
            raise file.error("is not a simfile: it has no #TAG:value;", 1)
        if not msd.is_closed and msd.tags[-1].name != "NOTES":
            self.draft.fault("the file ends inside a tag", msd.line(msd.tags[-1]))
        self.version = optional_number(msd.text(self.song.get("VERSION"))) or 0.83

    def _add_sm_chart(self, tag: Tag) -> None:
        fields = list(self.msd.split(tag, ":", len(_SM_FIELDS)))
        if len(fields) < len(_SM_FIELDS):
            cause = f"#NOTES has {len(fields)} of its 6 fields, so the game skips the chart"
            self.draft.fault(cause, self.msd.file.text.line_at(tag.start))
        else:
            self.charts.append({"NOTEDATA": tag} | dict(zip(_SM_FIELDS, fields, strict=False)))

    def has_own_timing(self, chart: Tags) -> bool:
        """Whether it has segments of its own. An offset alone leaves it the song's."""
        return self.version >= 0.7 and any(self.msd.text(chart.get(name)) for name in SPLIT_TAGS)

    def offset_tag(self, tags: Tags) -> Tag | None:
        own = tags.get("OFFSET") if self.version >= 0.7 else None
        return own if self.msd.text(own) else self.song.get("OFFSET")

    def offset_s(self, tag: Tag | None) -> float:
        try:
            return 0.0 - number(self.msd.text(tag) or "0")
        except ValueError as error:
            raise self.msd.file.error(f"#OFFSET: {error}", tag and self.msd.line(tag)) from error

    def timing(self, tags: Tags, place: Place, bias_s: float) -> _Timing:
        reader = TimingReader(self.msd, tags, self.draft)
        if tag := self.offset_tag(tags):
            self.draft.lines[*place, "offset_s"] = self.msd.line(tag)
        for name in ("SPEEDS", "SCROLLS"):
            factors = [optional_number(text.split("=")[:2][-1]) for text, _ in reader.entries(name)]
            self.draft.dropped["scroll effect(s)"] += sum(factor != 1 for factor in factors)
        offset_s = round(self.offset_s(tag) + bias_s, 9)
        return _Timing(
            reader.tempo_map(offset_s, place, version=self.version), reader.spans("FAKES")
        )


def read(file: File) -> Reading:
    simfile = _Simfile(file)
    msd, song, draft = simfile.msd, simfile.song, simfile.draft
    kinds = [msd.text(chart.get("STEPSTYPE")).lower() for chart in simfile.charts]
    bias = bias_s(file)
    # A song whose charts all bring their own timing needs none.
    needs_none = simfile.charts and all(map(simfile.has_own_timing, simfile.charts))
    timing_tags = simfile.charts[0] if needs_none and not msd.text(song.get("BPMS")) else song
    timing = simfile.timing(timing_tags, ("timing",), bias)
    audio = _song_audio(file, msd.text(song.get("MUSIC")))
    for tags, kind in zip(simfile.charts, kinds, strict=True):
        line = file.text.line_at(tags["NOTEDATA"].start)
        if "NOTES" not in tags or not kind:
            draft.fault(f"a chart has no {'#NOTES' if kind else 'steps type'}", line)
            continue
        if kind not in LAYOUTS:
            draft.unfit.append(quoted(kind)[1:-1])
            continue
        own = timing
        place = ("charts", len(draft.charts), "timing")
        if simfile.has_own_timing(tags):
            own = simfile.timing(tags, place, bias)
        elif (tag := simfile.offset_tag(tags)) is not song.get("OFFSET") and tag:
            shift_s = simfile.offset_s(tag) - simfile.offset_s(song.get("OFFSET"))
            offset_s = round(timing.tempo_map.offset_s + shift_s, 9)
            own = _Timing(replace(timing.tempo_map, offset_s=offset_s), timing.fakes)
        draft.require_room(len(own.fakes) + size_of(own.tempo_map))
        tones, lines = read_tones(msd, tags["NOTES"], kind, unjudged_in(*own), draft)
        slot = _slot(simfile, tags)
        name = msd.text(tags.get("DESCRIPTION")) if msd.string.startswith(FIRST_LINE) else ""
        level = optional_number(msd.text(tags.get("METER")))
        own_audio = file.audio(msd.text(tags.get("MUSIC")))
        chart = Chart(
            name=(name or slot) + (" (pump)" if "pump" in kind and "dance-single" in kinds else ""),
            tier=_TIER_OF.get(slot) or tier_of(name, tones, own.tempo_map),
            tones=tones,
            level=None if level is None else int(level),
            timing=None if own.tempo_map == timing.tempo_map else own.tempo_map,
            audio=None if own_audio == audio else own_audio,
        )
        draft.add(chart, line, lines)
    draft.dropped[PICTURES] += sum(bool(msd.text(song.get(name))) for name in _PICTURE_TAGS)
    for field, name in (("title", "TITLE"), ("artist", "ARTIST"), ("audio", "MUSIC")):
        if name in song:
            draft.lines[field,] = msd.line(song[name])
    return draft.finish(
        timing.tempo_map,
        title=" ".join(filter(None, (msd.text(song.get(name)) for name in ("TITLE", "SUBTITLE")))),
        artist=msd.text(song.get("ARTIST")),
        credit=msd.text(song.get("CREDIT")),
        audio=audio,
        sections=_sections(TimingReader(msd, song, draft)),
        preview_s=preview_s(optional_number(msd.text(song.get("SAMPLESTART")))),
    )


def _slot(simfile: _Simfile, tags: Tags) -> str:
    slot = _SLOT_OF.get(simfile.msd.text(tags.get("DIFFICULTY")).lower(), "Edit")
    description = simfile.msd.text(tags.get("DESCRIPTION")).lower()
    is_old_challenge = not simfile.is_ssc and description in ("challenge", "smaniac")
    return "Challenge" if slot == "Hard" and is_old_challenge else slot


def _song_audio(file: File, name: str) -> AudioRef | None:
    """With no #MUSIC the game plays the audio that it finds in the folder."""
    if not name:
        found = [n for n in file.neighbours() if n.lower().endswith(tuple(AUDIO_SUFFIXES))]
        name = found[0] if len(found) == 1 else ""
    return file.audio(name)


def _sections(reader: TimingReader) -> tuple[Section, ...]:
    labels = {}
    for text, _ in reader.entries("LABELS"):
        beat, _, label = text.partition("=")
        # The editor puts "Song Start" into every file.
        if (at := optional_number(beat)) is not None and at <= MAX_BEATS and label != "Song Start":
            labels[on_row(at)] = label.strip()
    return tuple(Section(beat, label) for beat, label in sorted(labels.items()))


def with_offsets(file: File, shift_s: float) -> bytes:
    msd = (simfile := _Simfile(file)).msd
    changes = []
    for tags in (simfile.song, *simfile.charts):
        tag = tags.get("OFFSET")
        if tag and (tags is simfile.song or simfile.offset_tag(tags) is tag):
            simfile.offset_s(tag)  # refuses what is no number
            value = msd.bare[tag.start : tag.end].strip()
            start = msd.bare.index(value, tag.start)
            changes.append((start, start + len(value), shifted_decimal(value, -shift_s)))
    if "OFFSET" not in simfile.song:
        start = msd.bare.rindex("#", 0, msd.tags[min(1, len(msd.tags) - 1)].start)
        changes.append(
            (start, start, f"#OFFSET:{shifted_decimal('0.000', -shift_s)};{file.text.line_end}")
        )
    return file.text.replaced(changes)
