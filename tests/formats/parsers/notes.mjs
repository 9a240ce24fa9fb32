// Prints, for each .osu or song folder named, the notes that another parser finds in it.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const require = createRequire(import.meta.url);
const { BeatmapDecoder } = require("osu-parsers");
const { noteTypes, parseChartFile, scanChartFolder } = require("scan-chart");

function beatmap(path) {
  const map = new BeatmapDecoder().decodeFromString(readFileSync(path, "utf8"));
  const notes = map.hitObjects.map((note) => [
    Math.floor((note.startPosition.x * map.difficulty.circleSize) / 512),
    note.startTime,
    note.endTime ?? note.startTime,
  ]);
  const kiai = notes.map(([, time]) => map.controlPoints.effectPointAt(time).kiai);
  return { title: map.metadata.titleUnicode, notes, kiai };
}

function songFolder(path) {
  const files = readdirSync(path).map((fileName) => ({
    fileName,
    data: readFileSync(join(path, fileName)),
  }));
  const frets = [noteTypes.green, noteTypes.red, noteTypes.yellow, noteTypes.blue];
  const tracks = parseChartFile(readFileSync(join(path, "notes.chart")), "chart").trackData;
  const { name, playable, folderIssues, notesData } = scanChartFolder(files);
  const notes = tracks.map((track) => [
    track.difficulty,
    track.noteEventGroups
      .flat()
      .map((note) => [frets.indexOf(note.type), note.msTime, note.msTime + note.msLength]),
  ]);
  return {
    title: name,
    playable,
    issues: [
      ...folderIssues.map((issue) => issue.folderIssue),
      ...notesData.chartIssues.map((issue) => issue.noteIssue),
    ],
    notes: Object.fromEntries(notes),
  };
}

const paths = process.argv.slice(2);
console.log(JSON.stringify(paths.map((p) => (p.endsWith(".osu") ? beatmap(p) : songFolder(p)))));
