/** How far down each title and each row of the timeline lies. */

import {$} from '../dom.js';
import {firstWhere} from './model.js';
import {marks, scene} from './scene.js';

const heights = {title: 22, row: 18, thin: 3, counter: 40};
/** Even when a track is folded, so many of its rows keep their height. */
const openRows = 4;

/** @param {Track} track */
export const canFold = (track) => track.rows.length > openRows + 1;

/** The tallest, until all tracks fit in the window. */
export function tracksToFold(tracks = scene.value.tracks) {
  let height = tracks.reduce((sum, {rows}) => sum + heights.title + rows.length * heights.row, 0);
  /** @type {Set<Track>} */
  const folded = new Set();
  for (const track of tracks.toSorted((a, b) => b.rows.length - a.rows.length)) {
    if (height <= 0.6 * window.innerHeight || tracks.length === 1 || !canFold(track)) break;
    folded.add(track);
    height -= (track.rows.length - openRows) * (heights.row - heights.thin);
  }
  return folded;
}

function measure() {
  const {timeline, tracks, folded, selected} = scene.value;
  const marked = marks();
  const wanted = new Set([selected?.row, ...marked.map(({place}) => timeline.rows[place[0]])]);
  /** @type {Band[]} */
  const bands = [];
  /** @type {Map<Row | Track, Band>} */
  const bandOf = new Map();
  let top = 0;
  /** @type {(height: number, track: Track, row?: Row) => void} */
  const add = (height, track, row) => {
    bandOf.set(row ?? track, bands[bands.push({top, height, track, row}) - 1]);
    top += height;
  };
  for (const track of tracks) {
    add(heights.title, track);
    for (const row of track.rows) {
      const isThin = folded.has(track) && row.level >= openRows && !wanted.has(row);
      add(track.counter ? heights.counter : isThin ? heights.thin : heights.row, track, row);
    }
  }
  return {scene: scene.value, marks: marked, bands, bandOf, height: top + 4};
}

let known = measure();

/** That of the present scene. */
export function layout() {
  if (known.scene !== scene.value) known = measure();
  return known;
}

/** @type {(from: number, to: number) => Band[]} */
export function bandsBetween(from, to) {
  const {bands} = layout();
  return bands.slice(firstWhere(bands, (band) => band.top + band.height > from),
      firstWhere(bands, (band) => band.top > to));
}

/** The box that scrolls is as tall as the bands, up to a limit that the style sets. */
export function fitBox() {
  $('lanes-inside').style.height = `${layout().height}px`;
}

/** @param {Row} row */
export function scrollToRow(row) {
  fitBox();
  const band = layout().bandOf.get(row);
  if (!band) return;
  const box = $('lanes-box');
  const lowest = band.top + band.height + 4 - box.clientHeight;
  box.scrollTop = Math.min(Math.max(box.scrollTop, lowest), band.top - heights.title);
}
